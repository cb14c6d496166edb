"""The `textsift` command."""

import click

from webapp.config.commands import operations, reading, recipes, site, training

_COMMANDS = [
    *(site.serve, site.worker, site.add_user, site.manage),
    *(operations.import_folder, operations.backup, operations.restore, operations.check),
    *(operations.clean_up, operations.quota, operations.health),
    *(reading.read, reading.benchmark, training.train, training.study),
    *(recipes.rebuild_models, recipes.rebuild_line_reader),
]


@click.group(commands=_COMMANDS, invoke_without_command=True, context_settings={"show_default": True})
@click.version_option(package_name="textsift")
@click.pass_context
def main(context: click.Context) -> None:
    """Find, verify and read the text in images and video. With no command, serve."""
    if context.invoked_subcommand is None:
        context.invoke(site.serve)
