#!/usr/bin/env bash
# One array task for each job of a sweep. A task that runs out of time, or is pre-empted, goes back in the
# queue and resumes exactly. Submit from the deck's folder; arguments go to `mote run`:
#   sbatch glass_sweep.sbatch
#   sbatch --array=3,17-20 glass_sweep.sbatch      # the jobs that `mote info out/glass_sweep` names
#SBATCH --job-name=glass_sweep
#SBATCH --array=0-127
#SBATCH --time=04:00:00
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

"${MOTE:-mote}" run "${DECK:-glass_sweep.yaml}" --job "$SLURM_ARRAY_TASK_ID" --resume "$@" &
mote=$!

# Slurm warns this shell alone before the time limit. SIGTERM means pre-emption, after which Slurm requeues
# the task itself, or scancel, after which it must stay cancelled.
requeue=yes
trap 'kill -USR1 "$mote" 2>/dev/null' USR1
trap 'requeue=no; kill -TERM "$mote" 2>/dev/null' TERM

# A trapped signal ends `wait` early, so wait again for the true status.
until wait "$mote"; status=$?; ((status <= 128)) || ! kill -0 "$mote" 2>/dev/null; do :; done
if ((status > 128)); then
  wait "$mote"
  status=$?
fi

if ((status == 75)) && [[ $requeue == yes ]]; then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}"
fi
exit "$status"
