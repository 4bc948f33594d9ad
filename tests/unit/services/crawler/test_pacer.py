"""Crawlers that share a host take turns at it."""

import asyncio
import time

import pytest

from acird.storage.catalog.job_kinds import Priority
from acird_services.crawler.failures import BusyError
from acird_services.crawler.pacer import Pacer


def test_an_urgent_job_gets_the_next_turn_from_another_crawler(system):
    busy, other = Pacer(system.broker, 0.4), Pacer(system.broker, 0.4)
    busy.urgent_elsewhere, order = {"a.test"}, []

    async def ask(pacer, priority):
        async with pacer.turn("a.test", priority):
            order.append(priority)
            await pacer.note_answer("a.test", 0, 0)

    async def run():
        await ask(busy, Priority.BULK)
        await asyncio.gather(ask(busy, Priority.BULK), ask(other, Priority.URGENT))

    asyncio.run(run())
    assert order == [Priority.BULK, Priority.URGENT, Priority.BULK]


def test_a_slow_server_rests_for_nearly_the_whole_gap_after_its_answer(system):
    pacer = Pacer(system.broker, 100)

    async def run():
        await pacer.note_answer("a.test", 20, 0)
        system.broker.reopen(["a.test"])
        await pacer.note_answer("a.test", 20, 0)

    started = time.time()
    asyncio.run(run())
    [turn] = system.broker.take_turns([("a.test", 0)])
    assert 89.9 - (time.time() - started) < turn.wait <= 90.1


@pytest.mark.parametrize(("seconds", "paused_host"), [(60, ""), (600, "a.test")])
def test_a_job_leaves_if_its_turn_is_far_off_and_knows_a_pause_from_the_pace(
    system, seconds, paused_host
):
    pacer = Pacer(system.broker, 60)
    system.broker.hold([("a.test", seconds)])

    async def ask():
        async with pacer.turn("a.test", Priority.BULK, patience=5):
            pass

    with pytest.raises(BusyError) as raised:
        asyncio.run(ask())
    assert raised.value.paused_host == paused_host
