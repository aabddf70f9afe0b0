"""The Python library, from its wheel."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import commit, run


def test_each_call_gives_a_typed_result_that_prints_readably(touchstone, shop):
    steps = []
    report = touchstone.check(shop, base="main", progress=steps.append)
    [survivor] = report.gates[-1].findings
    assert (report.verdict, type(survivor), survivor.waiver) == ("fail", touchstone.Finding, None)
    assert f"error[{survivor.id}]" in str(report)
    assert repr(survivor).startswith(f"Finding(blocking=True, code='{survivor.code}'")
    assert touchstone.Progress("running mutants", 6, 6) in steps
    assert "<mark>" in report.render("html", shop)
    assert not touchstone.verify(shop).verified
    assert touchstone.merge(shop, [touchstone.mutate(shop, base="main", shard=f"{n}/2") for n in (1, 2)]).gates[
        0
    ].findings == [survivor]
    assert touchstone.waive(shop, survivor.id, "Agreed").waiver.reason == "Agreed"
    commit(shop)
    assert (touchstone.score(shop).score, touchstone.verify(shop).verified) == (100, True)
    assert "la_lt" in str(touchstone.signals(shop, base="main"))
    assert [function.path for function in touchstone.metrics(shop, paths=[shop / "shipping.go"]).functions] == [
        "shipping.go"
    ]


def test_a_wrong_argument_or_a_missing_repository_is_an_error_with_its_remedy(touchstone, shop):
    cases = [
        ("/no/such/folder", {}, "no git working tree"),
        (shop, {"gate": "crap"}, "unknown field `gate`"),
        (shop, {"gates": "crap"}, "gates: invalid type"),
        (shop, {"gates": ["carp"]}, "unknown variant `carp`"),
        (shop, {"base": "a\0b"}, "nul byte"),
        (shop, {"jobs": -1}, "jobs: invalid value"),
    ]
    for repo, options, words in cases:
        with pytest.raises(touchstone.SetupError, match=words) as raised:
            touchstone.check(repo, **options)
        assert raised.value.remedy


def test_two_threads_gate_two_repositories_at_once(touchstone, make_shop):
    both_have_begun = threading.Barrier(2, timeout=60)

    def gate(shop):
        def meet(step):
            if step.stage == "reading the change":
                both_have_begun.wait()

        return touchstone.mutate(shop, base="main", progress=meet)

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(gate, [make_shop("one"), make_shop("other")])
    assert one.gates[0].reason == other.gates[0].reason == "6 mutants: 5 killed, 1 survived"


@pytest.mark.parametrize("way", ["event", "signal"])
def test_a_long_call_lets_other_threads_run_and_can_be_ended(touchstone, shop, tmp_path, way):
    started, cancel = tmp_path / "started", threading.Event()
    os.mkfifo(started)
    (shop / "touchstone.toml").write_text(f"[types]\ncommands = ['echo $$ >{started}; exec sleep 600']")
    process = []

    def end():
        process.append(int(started.read_text()))
        cancel.set() if way == "event" else os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=end, daemon=True).start()
    with pytest.raises(touchstone.Cancelled if way == "event" else KeyboardInterrupt):
        touchstone.check(shop, gates=["types"], cancel=cancel)
    with pytest.raises(ProcessLookupError):
        os.kill(process[0], 0)


def test_a_type_checker_knows_the_arguments_and_the_results(wheel, tmp_path):
    (tmp_path / "use.py").write_text(
        "import touchstone\ntouchstone.check(gates=['crap']).gates[0].findings[0].id\ntouchstone.check(gates=['carp']).gate\n"
    )
    said = run(sys.executable, "-m", "mypy", "--python-executable", wheel / "python", "use.py", cwd=tmp_path, code=1)
    assert [line.split(":")[1] for line in said.splitlines() if ": error" in line] == ["3", "3"]
