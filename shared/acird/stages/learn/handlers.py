"""The jobs of the learn queue, in the order of a run."""

from acird.runtime.worker import Handlers
from acird.stages.learn.keyword_jobs import mine_keywords
from acird.stages.learn.publication import publish_model
from acird.stages.learn.run import of_this_release, start_learning
from acird.stages.learn.training_jobs import train_classifier
from acird.storage.catalog.job_kinds import Kind

LEARN_HANDLERS: Handlers = {
    Kind.LEARN: start_learning,
    Kind.TRAIN: of_this_release(train_classifier),
    Kind.MINE: of_this_release(mine_keywords),
    Kind.PUBLISH: publish_model,
}
