"""The names under which a classifier is stored.

Saved models hold these names, so they stay when the code's change. A new field needs a default.
"""

from acird.method.filing.base_models import BaseModels
from acird.method.filing.baseline import Baseline
from acird.method.filing.calibration import Calibration
from acird.method.filing.classifier import Classifier
from acird.method.filing.crowd import Crowd
from acird.method.filing.decision import Thresholds
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.meta_model import MetaModel
from acird.method.filing.neighbours import WordIndex
from acird.method.filing.scorer import LinearModel
from acird.method.filing.views import FeatureSpace
from acird.storage.packing import Layout

_SPACE = Layout("FeatureSpace", FeatureSpace, "hashes idf".split())
CROWD_FORMAT = (
    Layout("Crowd", Crowd, "share log_odds estimate index checksums scores".split()),
    Layout("WordIndex", WordIndex, "space weights".split()),
    _SPACE,
)
CLASSIFIER_FORMAT = (
    Layout(
        "Classifier",
        Classifier,
        "classes space panel by_words by_everything embedder examples example_ids matcher".split(),
        renamed={"panel": "base_models"},
    ),
    _SPACE,
    Layout(
        "Panel",
        BaseModels,
        "shortlist meaning_shortlist vocabulary scorers popularity candidates".split(),
    ),
    Layout("NameMatcher", NameMatcher, "stems shares class_of_name strengths class_count".split()),
    Layout("Linear", LinearModel, "view weights bias column_of_class emphasis knee".split()),
    Layout("Judgement", MetaModel, "blend calibration thresholds baseline target".split()),
    Layout("Baseline", Baseline, "means spreads class_means separation pages".split()),
    Layout(
        "Calibration",
        Calibration,
        "first others typical_score least_familiarity has_enough_pages".split(),
    ),
    Layout("Thresholds", Thresholds, "first further ancestor most_classes".split()),
)
