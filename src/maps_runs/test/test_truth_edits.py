"""No edit of a run's truth loses an earlier version."""

from maps_core.scoring.truth import Mine
from maps_runs.run import open_run
from maps_runs.truth_edits import earlier_truths, restore_truth, save_truth, truth_version


def test_every_version_is_kept_as_it_was_written_and_can_be_restored(record):
    run, typed = record(), "Plot 3\r\nX (mm);Y (mm);Remark\r\n150;50;by the fence\r\n".encode("utf-8-sig")
    (run.folder / "truth.csv").write_bytes(typed)
    mines = [Mine(0.1, 0.05, 0.04, 0.02, "plastic", "a", True), Mine(0.2, 0.1, measured=False)]
    for edit in (mines, mines, []):
        save_truth(run, edit, truth_version(run))
        assert open_run(run.folder).truth == tuple(edit)
    assert list(earlier_truths(run)) == [1, 2]
    restore_truth(run, 2, truth_version(run))
    assert open_run(run.folder).truth == tuple(mines)
    restore_truth(run, 1, truth_version(run))
    assert (run.folder / "truth.csv").read_bytes() == typed
    assert list(earlier_truths(run)) == [1, 2, 3, 4]
