"""Join the statements of a vocabulary's next version to those of the last."""

from acird.formats.skos_concepts import PREFERRED, Concepts
from acird.formats.statements import RDFS, SKOS, Statements
from acird.method.knowledge.labels import NO_LANGUAGE


def next_version(old: Statements, new: Statements, *, is_whole: bool) -> Statements:
    """Let the new file's descriptions replace the old. Concepts and schemes that it leaves out stay.

    So do texts in languages that it lacks, since some vocabularies come as a file for each. Unless
    it `is_whole`, everything else that it leaves out stays too.
    """
    was, now = Concepts(old), Concepts(new)
    other_languages = was.language_counts.keys() - now.language_counts.keys() - {NO_LANGUAGE}
    named = {each for each in now.terms if now.texts(each, *PREFERRED, RDFS.label)}
    # A concept without a label is only mentioned, so the file adds to what was said of it.
    replaced = new.about.keys() - (now.terms - named) if is_whole else named
    replaced |= new.only(named).about.keys()
    kept = set(old.about)
    if is_whole and not other_languages:
        kept = was.terms | old.of_type(SKOS.ConceptScheme)

    joined = old.only(kept - replaced)
    for subject in replaced:
        joined.about.pop(subject, None)
    placed = {each for each in named if now.parents(each)}
    outdated = [(parent, child) for parent, child in joined.pairs(SKOS.narrower) if child in placed]
    joined.remove_pairs(SKOS.narrower, outdated)
    loose = []
    for subject in replaced:
        for predicate, values in old.about.get(subject, {}).items():
            translations = []
            for value in values:
                if any(text.language in other_languages for text in old.texts(value)):
                    translations.append(value)
                elif value not in new.about:
                    loose.append(value)
            joined.add(subject, predicate, *translations)
    joined.add_all(new)
    joined.prefixes = old.prefixes | new.prefixes
    joined.drop_unused_parts(loose)
    return joined
