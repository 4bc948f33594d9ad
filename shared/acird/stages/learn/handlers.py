"""The jobs of the learn queue, in the order of a run."""

from acird.runtime.worker import Handlers
from acird.stages.learn.publication import publish_model
from acird.stages.learn.run import start_learning
from acird.stages.learn.run_parts import mine_keywords, train_classifier
from acird.storage.catalog.job_kinds import Kind

LEARN_HANDLERS: Handlers = {
    Kind.LEARN: start_learning,
    Kind.TRAIN: train_classifier,
    Kind.MINE: mine_keywords,
    Kind.PUBLISH: publish_model,
}
