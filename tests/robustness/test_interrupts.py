"""Ctrl-C stops calls that would otherwise run for hours, and leaves Rollwright in working order."""

import signal
import sys
import threading
import time

import pytest

from ordeals import PATIENCE, output_of, start

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

ENDLESS = [
    "rw.roll(no_dice)",
    "in_a_thread(lambda: rw.roll(no_dice))",
    "rw.odds(loops, budget=1e6)['value']",
    "rw.odds('3000d100kh1500', budget=1e6)",
    "rw.sample(loops, 10)",
    "rw.simulate(loops, 10**6)",
    "rw.simulate('1d6', 10**15, threads=1)",
    "rw.compare('1d6', '1d8', 10**15)",
    "rw.sweep(duel, {'first.strength': [8, 9]}, **long_study)",
    "rw.optimize(hero, lambda build: rw.duel(build, hero), {'strength': [8, 12]}, **long_study)",
]


@pytest.fixture(scope="module")
def child():
    script = """
        import signal, threading

        def in_a_thread(call):
            thread = threading.Thread(target=call, daemon=True)
            thread.start()
            thread.join()

        signal.signal(signal.SIGINT, signal.default_int_handler)
        hero = rw.ruleset("strife").character()
        duel, loops, no_dice = rw.duel(hero, hero), nested_loops(100_000), nested_loops(100_000, "1")
        long_study = dict(output="rounds", method="simulate", trials=10**13)
        rw.odds, rw.sample, rw.sweep
        for call in sys.stdin:
            try:
                print("started", flush=True)
                eval(call)
                print("finished", flush=True)
            except KeyboardInterrupt:
                print("stopped", rw.roll("2d1").total, flush=True)
    """
    with start(script, stdin=-1, text=True) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        yield process
        watchdog.cancel()
        process.kill()


# The thread runs on afterwards, so it goes last.
@pytest.mark.parametrize("call", sorted(ENDLESS, key=lambda call: "in_a_thread" in call))
def test_ctrl_c_stops(child, call):
    print(call, file=child.stdin, flush=True)
    assert child.stdout.readline() == "started\n"
    time.sleep(0.25)
    child.send_signal(signal.SIGINT)
    assert child.stdout.readline() == "stopped 2\n"


def test_a_signal_handler_may_roll_and_raise_in_the_middle_of_a_roll():
    script = """
        import signal

        def give_up(*_):
            raise TimeoutError(rw.roll("3d1").total)

        endless = nested_loops(100_000, "1")
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            rw.roll(endless)
        except TimeoutError as error:
            print(error)
    """
    assert output_of(script).split() == [b"3"]
