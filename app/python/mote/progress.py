"""What a run does between its steps: it draws a bar, and heeds Ctrl-C."""

import signal
import sys
import threading
from typing import Any


class Progress:
    """It is called with a stage's index and the share of it that is done, and returns whether to go on."""

    def __init__(self, shows_bar: bool | None, defers_interrupts: bool) -> None:
        self._shows_bar = "ipykernel" in sys.modules if shows_bar is None else shows_bar
        # Ctrl-C must not land inside a potential or a callback, where it would lose their work.
        self._defers = (
            defers_interrupts
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        self._is_interrupted = False
        self._bar: Any = None

    def __enter__(self) -> "Progress":
        if self._defers:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._defers:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._bar is not None:
            self._bar.close()
        if self._is_interrupted and error_type is None:
            raise KeyboardInterrupt

    def _interrupt(self, *_: object) -> None:
        self._is_interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def __call__(self, stage: int, share: float) -> bool:
        if self._shows_bar and self._bar is None:
            from tqdm.auto import tqdm

            self._bar = tqdm(total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        if self._bar is not None:
            self._bar.n = share
            self._bar.set_description(f"stage {stage}")
        return not self._is_interrupted
