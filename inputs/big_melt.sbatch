#!/usr/bin/env bash
# One run on several nodes, with a rank for each GPU. If it runs out of time, or is pre-empted, it goes back in
# the queue and resumes exactly. Submit from a folder that every node can see; arguments go to `mote run`.
#SBATCH --job-name=big_melt
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=USR1@180
#SBATCH --open-mode=append

# Slurm warns the ranks themselves before the time limit. SIGTERM means pre-emption, after which Slurm requeues
# the job itself, or scancel, after which it must stay cancelled.
requeue=yes
trap 'requeue=no' TERM

# Open MPI takes pmix, and MPICH pmi2. With --wait, a rank that is killed outright cannot leave the rest waiting.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=60 \
  "${MOTE:-mote}" run "${DECK:-big_melt.yaml}" --resume "$@"
status=$?

if ((status == 75)) && [[ $requeue == yes ]]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
