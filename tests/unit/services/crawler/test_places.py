from acird.storage.catalog.job_kinds import Priority
from acird_services.crawler.places import Load, Places


def filled_by_stalled_hosts(count):
    """Places after so many hosts, none of which answers, have taken all that they may."""
    places = Places({"quick": Load(0, recent=20, is_quick=True)}, 0)
    given = 0
    for host in map(str, [*range(count)] * 2):
        room = places.room(host, Priority.BULK)
        places.give(host, Priority.BULK, room)
        given += room
    return places, given


def test_stalled_hosts_leave_room_for_new_and_quick_ones():
    places, _ = filled_by_stalled_hosts(500)
    assert [places.room(host, Priority.BULK) for host in ("new", "quick")] == [1, 28]


def test_any_number_of_stalled_hosts_is_bounded_and_leaves_room_for_an_urgent_address():
    places, given = filled_by_stalled_hosts(5_000)
    assert given == 1_000
    assert (places.room("new", Priority.URGENT), places.room("quick", Priority.BULK)) == (1, 28)


def test_a_paced_host_has_only_the_jobs_that_start_soon():
    rooms = [Places({}, delay).room("host", Priority.BULK) for delay in (0.01, 1, 60)]
    assert rooms == [8, 3, 1]


def test_hosts_that_fail_at_once_are_slowed_down_together():
    failing = {str(number): Load(0, recent=50) for number in range(10)}
    places = Places(failing | {"quick": Load(0, recent=50, is_quick=True)}, 0)
    assert [places.room(host, Priority.BULK) for host in ("0", "quick")] == [1, 58]
