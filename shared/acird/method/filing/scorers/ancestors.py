"""Whether the page belongs under a class's parent, and under its top class.

These have far more pages to learn from than the class itself.
"""

from acird.method.filing.scorer import SvmScorer, Target
from acird.method.knowledge.taxonomy import Taxonomy


def parent(taxonomy: Taxonomy, class_id: int) -> Target:
    """The branch of the class's parent. A top class stands for its own."""
    head = next(iter(taxonomy[class_id].parents), class_id)
    return Target(head, is_branch=head != class_id or bool(taxonomy.children(head)))


def top(taxonomy: Taxonomy, class_id: int) -> Target:
    above = parent(taxonomy, class_id)
    return top(taxonomy, above.class_id) if taxonomy[above.class_id].parents else above


SCORERS = [SvmScorer("parent", 1.0, parent), SvmScorer("top class", 0.5, top)]
