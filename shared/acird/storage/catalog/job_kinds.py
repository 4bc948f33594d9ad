"""What a job is: its kind, queue, priority and state."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import TypedDict

from acird.messages import Message

# A worker takes at most this many bytes of pages at once.
BATCH_BYTES = 2_000_000


class QueueName(StrEnum):
    FETCH = "fetch"
    PARSE = "parse"
    LEARN = "learn"


# A job that has to wait longer than this does not keep its submission open.
POSTPONED_SECONDS = 120


class Kind(StrEnum):
    FETCH = "fetch"
    PARSE = "parse"
    INDEX = "index"
    EMBED = "embed"
    KEYWORDS = "keywords"
    SCRUB = "scrub"
    SURVEY = "survey"
    REFILE = "refile"
    RESCAN = "rescan"
    RUN = "run"
    LEARN = "learn"
    TRAIN = "train"
    MINE = "mine"
    PUBLISH = "publish"

    @property
    def queue(self) -> QueueName:
        if self is Kind.FETCH:
            return QueueName.FETCH
        return QueueName.LEARN if self in LEARNING_KINDS else QueueName.PARSE


# The subject of these is a page id, and they are handled in batches. The others run alone.
PAGE_KINDS = (Kind.FETCH, Kind.PARSE, Kind.INDEX, Kind.EMBED)
LEARNING_KINDS = (Kind.LEARN, Kind.TRAIN, Kind.MINE, Kind.PUBLISH)


class Priority(IntEnum):
    URGENT = 0
    BULK = 1
    BACKGROUND = 2


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    FAILED = "failed"


class Payload(TypedDict, total=False):
    """What some kinds of job need to know besides their subject."""

    # Whether a parsed page's change asks for a learning run.
    learn: bool
    # Whether a fetch runs the page's scripts, because the page came back as a shell.
    render: bool
    # The terms whose pages a rescan parses again.
    terms: list[str]
    # The model that a part of a run belongs to, and into how many groups its classes are parted.
    model: int
    groups: int
    # The `LEARNING_VERSION` that began the run, and the step of training that a job is in.
    learning: int
    step: str


@dataclass(frozen=True)
class Job:
    id: int
    kind: Kind
    subject: int
    payload: Payload
    priority: Priority
    attempts: int
    created_at: float
    lease: str


@dataclass(frozen=True)
class Cause:
    """Why a job failed. `code` groups failures in reports; `message` is the sentence for this one."""

    code: str
    message: str


HOST_PAUSED = Cause("host-paused", Message("the site has asked for a pause"))
