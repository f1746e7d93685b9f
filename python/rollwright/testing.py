"""The plugin check, for a plugin's own tests."""

from rollwright._authoring import Report, check_plugin

__all__ = ["Report", "assert_plugin_ok", "check_plugin"]


def assert_plugin_ok(plugin: object) -> None:
    """Fails the test with all that `rollwright plugin check` finds. Takes what `check_plugin` takes."""
    __tracebackhide__ = True
    report = check_plugin(plugin)
    if report.problems:
        raise AssertionError(str(report))
