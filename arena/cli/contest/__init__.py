"""`arena contest`: the commands for a contest's folder."""

import typer

from arena.cli.contest import changes, playing, reports

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Run a contest from one folder.\n\nExample: arena contest init spring --game combination",
)
for command in (
    *(playing.init, playing.play, reports.standings, reports.versions, reports.feedback),
    *(playing.final, reports.finals, changes.publish, reports.grades, reports.similar),
    *(changes.assign, changes.decide, changes.extend, changes.recheck, changes.restore),
    *(changes.withdraw, changes.freeze, changes.announce, changes.erase),
    *(reports.links, reports.log, reports.backup),
):
    app.command()(command)
