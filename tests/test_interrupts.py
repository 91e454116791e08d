import signal

import pytest

from relrl_logic.interrupts import orderly_interrupts, uninterrupted


def test_ctrl_c_waits_for_an_update_to_finish():
    done = []

    def work():
        with orderly_interrupts():
            with uninterrupted:
                signal.raise_signal(signal.SIGINT)
                done.append("update")
            done.append("more")

    with pytest.raises(KeyboardInterrupt):
        work()
    assert done == ["update"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_in_a_finalizer_is_not_lost():
    class Unlucky:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), orderly_interrupts():
        Unlucky()
