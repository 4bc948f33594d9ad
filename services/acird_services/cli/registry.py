"""List every command, and load a command's module only when that command runs."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group


@dataclass(frozen=True)
class Command:
    """A line of `acird --help`, and where its code is.

    `code` is `file:name` in `commands/`, naming a function or a `typer.Typer` of subcommands.
    """

    name: str
    code: str
    summary: str
    context_settings: dict[str, Any] | None = None


# In a query, `-word` leaves a word out, and so does `-h`.
_DASHES_ARE_WORDS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

# The help shows the panels and their commands in this order.
# fmt: off
PANELS = {
    "Commands": [
        Command("import", "files:import_files", "Load classes, pages and filings, and learn from them."),
        Command("export", "files:export_directory", "Write the directory to stdout."),
        Command("add", "crawls:add", "Crawl, file and index addresses."),
        Command("sources", "sources:group", "Keep sites, sitemaps, feeds and folders current, on a schedule."),
        Command("search", "search:search", "Search, first for classes and then for pages.", _DASHES_ARE_WORDS),
        Command("learn", "models:learn",
                "Learn from people's filings, and file the other pages. Does nothing if nothing changed."),
        Command("classify", "classification:classify", "Suggest classes for each record. Stores and fetches nothing."),
        Command("evaluate", "evaluation:evaluate", "Report quality, on a file or by cross-validation."),
        Command("keywords", "keywords:show_keywords", "Show a class's keywords, best first; pin or ban one."),
        Command("serve", "serve:serve", "Run the web app and the API; when embedded, the workers too."),
        Command("mcp", "assistants:mcp", "Serve an assistant by the Model Context Protocol, on stdin and stdout."),
        Command("status", "status:status", "Counts, queues and failures."),
    ],
    "Pages": [
        Command("submission", "crawls:follow_submission", "Show, follow, retry or cancel a submission."),
        Command("links", "crawls:links", "Report link rot: moved, unreachable, dead, blocked and suspect pages."),
        Command("where", "pages:where", "Say where a page is and why: its state, filings, history and terms."),
        Command("edit", "pages:edit", "Change a page's title, note, tags or saved date."),
        Command("delete", "deletion:delete", "Delete pages. They can be brought back for 30 days."),
        Command("deleted", "deletion:deleted", "List the deleted pages that can be brought back."),
        Command("undelete", "deletion:undelete", "Bring deleted pages back, with their filings and history."),
        Command("similar", "search:similar", "List the pages most like one page."),
    ],
    "Knowledge": [
        Command("complete", "search:complete", "Complete a query from keywords and class names."),
        Command("models", "models:models", "List, compare and roll back model versions."),
        Command("classes", "classes:classes", "Show and edit the classes. Filings follow every edit."),
        Command("related", "keywords:related", "The thesaurus: the terms that go with a word, in each class."),
        Command("network", "keywords:network", "A class's term semantic network, as a table, GraphML or DOT."),
        Command("tags", "preferences:tags",
                "Show or change the tag weights. Stored pages are analysed again, without a crawl."),
        Command("terms", "preferences:terms", "List, extend or ban from the Chinese term base."),
    ],
    "Advice": [
        Command("review", "advice:review", "List the pages that wait for a person, most useful first."),
        Command("advise", "advice:advise", "Correct or confirm a page's classes. ACIRD learns from it."),
        Command("proposals", "proposals:group", "Classes proposed from the pages themselves."),
        Command("precision", "precision:precision",
                "The audited precision of automatic filings, and the share of pages that fit no class."),
        Command("target", "preferences:target", "Show or set the precision that automatic filings must reach."),
    ],
    "Operations": [
        Command("worker", "worker:worker", "Run one worker of the cluster. SIGTERM lets it finish what it holds."),
        Command("jobs", "jobs:jobs", "List, retry and discard failed and held jobs."),
        Command("queue", "jobs:queue", "Pause or resume a queue."),
        Command("reindex", "backups:reindex", "Rebuild the index from the catalog, while searches and writes go on."),
        Command("backup", "backups:back_up_directory", "Save everything to one file, while work goes on."),
        Command("restore", "backups:restore_directory",
                "Load a backup, embedded or into a cluster, and rebuild the index."),
        Command("token", "tokens:token", "Create, list and revoke access tokens."),
        Command("sessions", "sessions:sessions", "List and end the web app's sessions."),
    ],
}
# fmt: on
COMMANDS = {command.name: command for commands in PANELS.values() for command in commands}


class LazyGroup(TyperGroup):
    """The `acird` group. It holds only names and summaries until a command is chosen."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for panel, commands in PANELS.items():
            for each in commands:
                self.add_command(TyperCommand(each.name, help=each.summary, rich_help_panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        """Load the chosen command. Typer calls this both to run one and to complete its options."""
        name, _, rest = super().resolve_command(ctx, args)
        return name, load(COMMANDS[name]) if name else None, rest


def load(command: Command) -> Any:
    """Import a command's code, and build the command that Typer runs."""
    code = resolve_name(f"acird_services.cli.commands.{command.code}")
    holder = typer.Typer(rich_markup_mode="markdown")
    if isinstance(code, typer.Typer):
        holder.add_typer(code, name=command.name, help=command.summary)
    else:
        register = holder.command(
            command.name, help=command.summary, context_settings=command.context_settings
        )
        register(code)
    return get_group(holder).commands[command.name]
