"""Each feature, and how every interface that has it asks for it."""

from acird.stages.operate.exports import ExportFormat
from tests.benchmarks.interfaces.steps import Annif, AnnifForm, Api, Command, Python, Tool, Web

FILTERED = "{word} -nothing after:2000-01-01"
CLASS_FORM = "POST /directory/{spare_class_id}"

# fmt: off
READING = {
    "status": [Command("status"), Api("GET /status"), Web("GET /"), Python("status")],
    "search": [Command("search {word}"), Api("GET /search?q={word}"), Web("GET /search?q={word}"),
               Python("search", "{word}"), Tool("search", query="{word}")],
    "search with filters": [Api("GET /search?q={word}+-nothing+after:2000-01-01&sort=saved&within={top_id}"),
                            Web("GET /search?q={word}+-nothing+after:2000-01-01&sort=saved&within={top_id}"),
                            Python("search", FILTERED, sort="saved", within="{top}")],
    "complete": [Command("complete {start}"), Api("GET /complete?q={start}")],
    "similar": [Command("similar {page}"), Api("GET /pages/{page}/similar")],
    "classify one": [Command("classify {record_file}"), Api("POST /classify", text="{text}"),
                     Web("POST /classify", text="{text}"), Python("classify", text="{text}"), Tool("classify", text="{text}")],
    "classify one, as Annif": [AnnifForm("POST /projects/acird/suggest", text="{text}")],
    "classify 20": [Python("classify_many", "{records}"), Annif("POST /projects/acird/suggest-batch", documents="{documents}")],
    "classify a file of 20": [Python("classify_file", "{records_file}")],
    "evaluate on 20": [Command("evaluate {records_file}"), Python("evaluate", "{records_file}")],
    "show a page": [Command("where {page}"), Api("GET /pages/{page}"), Web("GET /pages/{page}"),
                    Python("page", "{page}"), Tool("read_page", page="{url}")],
    "find a page": [Api("GET /pages?url={url}")],
    "links": [Command("links"), Api("GET /links"), Web("GET /links")],
    "deleted pages": [Command("deleted"), Api("GET /deleted"), Web("GET /deleted")],
    "list classes": [Command("classes"), Api("GET /classes"), Web("GET /directory"), Python("classes.list"), Tool("browse_classes")],
    "find classes": [Api("GET /classes?q={start}&limit=25"), Web("GET /directory?q={start}"),
                     Python("classes.list", "{start}"), Tool("browse_classes", containing="{start}")],
    "show the largest class": [Command("classes show {top}"), Api("GET /classes/{top_id}"), Web("GET /directory/{top_id}"),
                               Python("classes.show", "{top}"), Tool("browse_classes", path="{top}")],
    "keywords": [Command("keywords {branch}"), Api("GET /classes/{branch_id}/keywords"), Python("keywords", "{branch}")],
    "network": [Command("network {branch}"), Api("GET /classes/{branch_id}/network")],
    "network as a file": [Api("GET /classes/{branch_id}/network.graphml")],
    "related terms": [Command("related {word}"), Api("GET /related?word={word}"), Web("GET /terms?word={word}")],
    "term base": [Command("terms"), Api("GET /terms"), Web("GET /terms")],
    "tag weights": [Command("tags"), Api("GET /tags"), Web("GET /operations/index")],
    "target": [Command("target"), Api("GET /target")],
    "review": [Command("review"), Api("GET /review"), Web("GET /review"), Python("review")],
    "quality": [Api("GET /quality"), Web("GET /quality")],
    "precision": [Command("precision"), Api("GET /precision")],
    "models": [Command("models list"), Api("GET /models"), Web("GET /models")],
    "compare models": [Command("models compare {older} {newer}"), Api("GET /models/{older}/compare/{newer}"),
                       Web("GET /models/{older}/compare/{newer}")],
    "queues": [Api("GET /queues"), Web("GET /operations")],
    "jobs": [Command("jobs list"), Api("GET /jobs")],
    "sources": [Command("sources list"), Api("GET /sources"), Web("GET /sources"), Python("sources.list")],
    "show a source": [Command("sources show {source}"), Api("GET /sources/{source}"), Web("GET /sources/{source}")],
    "a source's runs": [Api("GET /sources/{source}/runs")],
    "a run's report": [Command("sources report {source}"), Api("GET /sources/{source}/runs/{run}")],
    "show a submission": [Command("submission {submission}"), Api("GET /submissions/{submission}"),
                          Web("GET /submissions/{submission}")],
    "tokens": [Command("token list"), Api("GET /tokens"), Web("GET /access")],
    "sessions": [Command("sessions list"), Api("GET /sessions")],
    "Annif's projects": [Annif("GET /projects")],
    "one of Annif's projects": [Annif("GET /projects/acird")],
    "Annif's vocabularies": [Annif("GET /vocabs")],
    "detect a language": [Annif("POST /detect-language", text="{text}", languages=["en", "zh"])],
}

# The gateway answers once a page is queued. Commands and Python wait until it is searchable.
PAGES = {
    "add a record": [Api("POST /pages", pages=["{record}"]), Web("POST /quick", url="{new_url}", title="{name}", path="{branch}"),
                     Python("add", ["{record}"]), Tool("add_page", text="{text}")],
    "crawl an address": [Command("add {new_url}"), Api("POST /pages", urls=["{new_url}"]),
                         Web("POST /add/urls", urls="{new_url}"), Python("crawl", "{new_url}")],
    "check a link": [Web("POST /links/check", chosen="{crawled_page}")],
    "import 20": [Command("import {records_file} --no-learn"), Api("POST /imports", file="{records_file}"),
                  Web("POST /add/file", file="{records_file}"), Python("import_file", "{records_file}")],
    "retry a submission": [Api("POST /submissions/{submission}/retry"), Web("POST /submissions/{submission}/retry")],
    "cancel a submission": [Api("DELETE /submissions/{submission}"), Web("POST /submissions/{submission}/cancel", confirmed="true")],
    "edit a page": [Command("edit {page} --tags {name}"), Api("PATCH /pages/{page}", tags=["{name}"]),
                    Web("POST /pages/{page}/edit", tags="{name}", overwrite="true"), Python("edit", "{page}", tags=["{name}"])],
    "tag 20": [Web("POST /selection", verb="tag", tags="{name}", chosen="{pages}")],
    "delete a page": [Command("delete {spare_page}"), Api("DELETE /pages/{spare_page}"),
                      Web("POST /pages/{spare_page}/delete"), Python("delete", "{spare_page}")],
    "undelete": [Command("undelete {deleted_page}"), Api("POST /pages/{deleted_page}/undelete"),
                 Web("POST /pages/{deleted_page}/undelete"), Python("undelete", "{deleted_page}")],
    "advise": [Command("advise add {page} {branch}"), Api("POST /pages/{page}/advice", action="add", classes=["{branch}"]),
               Web("POST /pages/{page}/advice", action="add", path="{branch}"), Python("advise", "{page}", "add", "{branch}"),
               Tool("file_page", page="{url}", action="add", classes=["{branch}"])],
    "accept": [Command("advise accept {page}"), Web("POST /review/keep", chosen="{page}")],
    "move a page": [Command("advise move {page} {branch}"), Web("POST /review/answer", chosen="{page}", move="{branch}")],
    "reject": [Command("advise reject {page} {top}")],
    "skip in Review": [Web("POST /review/skip", chosen="{page}")],
    "discard in Review": [Web("POST /review/discard", chosen="{spare_page}")],
    "accept 20": [Api("POST /review", action="accept", pages="{pages}"), Web("POST /review", chosen="{boxes}")],
    "undo advice": [Command("advise undo {advice}"), Api("DELETE /advice/{advice}"),
                    Web("POST /advice/{advice}/undo"), Python("undo", "{advice}")],
    "undo a form": [Web("POST /actions/{action}/undo")],
}

CLASSES = {
    "create a class": [Command("classes create {name}"), Api("POST /classes", **{"class": "{name}"}),
                       Web("POST /directory", name="{name}"), Python("classes.create", "{name}")],
    "rename a class": [Command("classes rename {spare_class} {name}"), Api("PATCH /classes/{spare_class_id}", name="{name}"),
                       Web(CLASS_FORM, change="rename", value="{name}", confirmed="true"),
                       Python("classes.edit", "{spare_class}", name="{name}")],
    "describe the largest class": [Command("classes describe {top} {name}"), Api("PATCH /classes/{top_id}", description="{name}"),
                                   Web("POST /directory/{top_id}", change="describe", value="{name}"),
                                   Python("classes.edit", "{top}", description="{name}")],
    "move a class": [Command("classes move {spare_class} {top}"), Api("PATCH /classes/{spare_class_id}", parents=["{top}"]),
                     Web(CLASS_FORM, change="move", path="{top}", confirmed="true"),
                     Python("classes.edit", "{spare_class}", parents=["{top}"])],
    "add a parent": [Command("classes add-parent {spare_class} {top}"), Web(CLASS_FORM, change="add-parent", path="{top}")],
    "make a class manual": [Command("classes manual {spare_class}"), Web(CLASS_FORM, change="manual", value="on")],
    "make an inbox": [Command("classes inbox {spare_class}"), Web(CLASS_FORM, change="inbox", value="on")],
    "merge a class": [Command("classes merge {spare_class} {branch}"), Api("POST /classes/{spare_class_id}/merge", into="{branch}"),
                      Web(CLASS_FORM, change="merge", path="{branch}", confirmed="true"),
                      Python("classes.merge", "{spare_class}", "{branch}")],
    "delete a class": [Command("classes delete {spare_class}"), Api("DELETE /classes/{spare_class_id}"),
                       Web(CLASS_FORM, change="delete", confirmed="true"), Python("classes.delete", "{spare_class}")],
    "preview deleting a branch": [Api("DELETE /classes/{branch_id}?dry_run=true"), Web("POST /directory/{branch_id}", change="delete")],
    "pin a keyword": [Command("keywords {branch} --pin {word}"), Api("POST /classes/{branch_id}/keywords", term="{word}", action="pin"),
                      Web("POST /directory/{branch_id}/keywords", term="{word}", action="pin")],
    "accept a proposal": [Command("proposals accept {proposal}"), Api("POST /proposals/{proposal}/accept"),
                          Web("POST /proposals/{proposal}/accept", chosen="{page}", path="{name}", proposed="{name}")],
    "dismiss a proposal": [Command("proposals dismiss {proposal}"), Api("DELETE /proposals/{proposal}"),
                           Web("POST /proposals/{proposal}/dismiss")],
    "proposals": [Command("proposals list"), Api("GET /proposals"), Web("GET /proposals")],
}

OPERATIONS = {
    "add a source": [Command("sources add {new_url} --depth 0 --every 0"), Api("POST /sources", url="{new_url}", depth=0, every=0),
                     Web("POST /sources", url="{new_url}", depth=0, every=0, max_pages=10),
                     Python("sources.add", "{new_url}", depth=0, every=0)],
    "run a source": [Command("sources run {source}"), Api("POST /sources/{source}/run"),
                     Web("POST /sources/{source}/run"), Python("sources.run", "{source}")],
    "stop a source": [Command("sources stop {source}"), Api("POST /sources/{source}/stop"), Web("POST /sources/{source}/stop")],
    "preview rules": [Command("sources preview {source} --rule *={branch}"),
                      Api("POST /sources/{source}/preview", rules=[{"pattern": "*", "class": "{branch}"}])],
    "change rules": [Command("sources edit {source} --rule *={spare_class}"),
                     Api("PATCH /sources/{source}", rules=[{"pattern": "*", "class": "{spare_class}"}]),
                     Web("POST /sources/{source}/edit", every=0, max_pages=10, pattern="*", path="{spare_class}"),
                     Python("sources.edit", "{source}", rules={"*": "{spare_class}"})],
    "pause a source": [Command("sources pause {source}"), Web("POST /sources/{source}/pause", paused="true")],
    "resume a source": [Command("sources resume {source}")],
    "remove a source": [Command("sources remove {spare_source}"), Api("DELETE /sources/{spare_source}?pages=keep"),
                        Web("POST /sources/{spare_source}/remove", with_pages="false"), Python("sources.remove", "{spare_source}")],
    "pause a queue": [Command("queue pause fetch"), Api("POST /queues/fetch/pause"), Web("POST /operations/queues/fetch", paused="true")],
    "resume a queue": [Command("queue resume fetch"), Api("POST /queues/fetch/resume")],
    "retry jobs": [Command("jobs retry --queue parse"), Api("POST /jobs/retry", queue="parse"), Web("POST /operations/failures/parse")],
    "discard jobs": [Command("jobs discard --queue parse"), Api("POST /jobs/discard", queue="parse")],
    "create a token": [Command("token create {name} --role reader"), Api("POST /tokens", name="{name}", role="reader"),
                       Web("POST /access/tokens", name="{name}", role="reader")],
    "revoke a token": [Command("token revoke {token}"), Api("DELETE /tokens/{token}"),
                       Web("POST /access/tokens/revoke", name="{token}", confirmed="true")],
}

FEATURES = READING | PAGES | CLASSES | OPERATIONS

# These go through the whole directory. They run once, and in a large one only through their first interface.
WHOLE = {
    **{f"export {form}": [Command(f"export --format {form}"), Api(f"GET /export?format={form}"),
                          Python("export_file", "{folder}/export", form.value)] for form in ExportFormat},
    "find proposals": [Command("proposals find"), Api("POST /proposals"), Web("POST /proposals")],
    "purge a page": [Api("DELETE /pages/{spare_page}?purge=true"), Web("POST /pages/{deleted_page}/purge", confirmed="true")],
}

# This files every page again. It must come before a purge, which takes the earlier models.
ROLLBACK = {
    "roll back": [Command("models rollback {older}"), Api("POST /models/{newer}/activate"), Web("POST /models/{newer}")],
}

# These learn or index every page again, which `scale` times in a large directory. Only commands and Python wait for that.
SMALL_ONLY = {
    "learn": [Command("learn")],
    "learn, with nothing new": [Command("learn"), Api("POST /models"), Web("POST /models"), Python("learn")],
    "cross-validate": [Python("evaluate", folds=2)],
    "set the target": [Api("PUT /target", target_precision=0.91), Web("POST /quality", target=0.92)],
    "set a tag's weight": [Api("PUT /tags/h6", weight=2), Web("POST /operations/tags", tag="h6", kind="informative", weight=2)],
    "add a term": [Api("POST /terms", add=["分類目錄"]), Web("POST /terms", term="分類目錄")],
    "reindex": [Command("reindex"), Web("POST /operations/index", confirmed="true")],
}
# fmt: on
