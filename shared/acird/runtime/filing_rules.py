"""Which of a page's filings count, when twins disagree or an inbox is among them."""

from collections.abc import Iterable, Mapping

from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.filings import FiledBy, Filing

_WEAKEST_FIRST = (FiledBy.MODEL, FiledBy.RULE, FiledBy.IMPORT, FiledBy.EDITOR)


def is_filed_by_people(own: Iterable[Filing], taxonomy: Taxonomy) -> bool:
    """Whether a person has given the page a subject. A class such as "To read" is none."""
    return any(filing.is_by_people and taxonomy.is_subject(filing.class_id) for filing in own)


def awaiting_successors(own: Iterable[Filing], taxonomy: Taxonomy) -> list[int]:
    """The split classes in which people filed a page, and have not yet chosen a successor."""
    filed = [filing.class_id for filing in own if filing.is_by_people]
    split = (each for each in filed if each in taxonomy and taxonomy[each].split_into)
    return [
        each for each in split if taxonomy.covering(filed).isdisjoint(taxonomy.successors(each))
    ]


def without_wider_rejections(
    own: Iterable[Filing], class_ids: Iterable[int], taxonomy: Taxonomy
) -> dict[int, Filing]:
    """A page in Food/Tea is in Food too, so filing it there ends a rejection of Food. By class."""
    wider = taxonomy.covering(class_ids)
    return {each.class_id: each for each in own if not (each.rejected and each.class_id in wider)}


def with_twins(own: Iterable[Filing], of_twins: Iterable[Filing]) -> list[Filing]:
    """Join people's filings of a page's twins to its own. An editor's latest word counts most."""
    by_people = (filing for filing in of_twins if filing.source != FiledBy.MODEL)
    strongest_last = sorted(
        [*by_people, *own], key=lambda f: (_WEAKEST_FIRST.index(f.source), f.at, not f.rejected)
    )
    return sorted({filing.class_id: filing for filing in strongest_last}.values())


def out_of_inboxes(own: list[Filing], taxonomy: Taxonomy) -> list[Filing]:
    """Leave out an inbox once the page is filed elsewhere, unless an editor has put it back.

    The filing itself stays stored, so the page returns if its other filings are taken away.
    """
    in_inbox = [f for f in own if not f.rejected and taxonomy[f.class_id].inbox]
    if not in_inbox:
        return own
    elsewhere = [filing.at for filing in own if not filing.rejected and filing not in in_inbox]
    if not elsewhere:
        return own
    left = [f for f in in_inbox if f.source != FiledBy.EDITOR or f.at <= max(elsewhere)]
    return [filing for filing in own if filing not in left]


def following_merges(own: Iterable[Filing], successors: Mapping[int, int | None]) -> list[Filing]:
    """Move filings from classes that are gone to their successors.

    Where two meet, a person's outlasts the model's, and a filing outlasts a rejection.
    """
    kept = {}
    for filing in sorted(own, key=lambda f: (f.source != FiledBy.MODEL, not f.rejected, f.at)):
        class_id = successors.get(filing.class_id, filing.class_id)
        # Rejecting the old class says nothing about the wider one.
        if class_id is not None and not (filing.rejected and filing.class_id in successors):
            kept[class_id] = filing._replace(class_id=class_id)
    return list(kept.values())
