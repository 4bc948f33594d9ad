"""What sets a class apart from the classes it is confused with."""

from acird.method.filing.scorer import SvmScorer, Target

SCORERS = [SvmScorer("linear", 2.0, lambda _, class_id: Target(class_id))]
