import pytest

from faders.workflow.failures import summarise_failures


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (b"Cutting: 10%\rCutting: 20%\nError: too few.\nAdd more.\n", "too few.\n  Add more."),
        (b"Error: no room\n", "no room"),
        (b"Traceback\n  \xff\nKeyError: 'x'\n", "Its last line: KeyError: 'x'"),
        (None, "It wrote nothing."),
    ],
)
def test_a_failure_is_summarised_by_its_message(tmp_path, log, reason):
    path = tmp_path / "job.log"
    if log:
        path.write_bytes(log)
    assert summarise_failures([path]) == f"Failed: {path}\n  {reason}"


def test_many_failures_are_counted(tmp_path):
    summary = summarise_failures(tmp_path / f"{number}.log" for number in range(25))
    assert summary.count("Failed: ") == 10 and summary.endswith("15 more jobs failed.")
