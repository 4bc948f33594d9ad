"""Let many coroutines share each call to a blocking back end."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class InBatches(Generic[Question, Answer]):
    """Answer questions in batches: those asked during one call go together in the next."""

    def __init__(self, call: Callable[[list[Question]], Sequence[Answer]]) -> None:
        self._call = call
        self._waiting: list[tuple[Question, asyncio.Future[Answer]]] = []
        self._calling: asyncio.Task[None] | None = None

    async def __call__(self, question: Question) -> Answer:
        answer: asyncio.Future[Answer] = asyncio.Future()
        self._waiting.append((question, answer))
        if self._calling is None or self._calling.done():
            self._calling = asyncio.create_task(self._keep_calling())
        return await answer

    async def _keep_calling(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            try:
                answers = await asyncio.to_thread(self._call, [question for question, _ in batch])
            except Exception as error:
                for _, waiter in batch:
                    if not waiter.cancelled():
                        waiter.set_exception(error)
            else:
                for (_, waiter), answer in zip(batch, answers, strict=True):
                    if not waiter.cancelled():
                        waiter.set_result(answer)
