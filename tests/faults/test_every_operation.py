"""Every file operation of every writing command fails in turn, or is the process's last."""

import pytest

from faults import agents, learning, lessons, other_stores, scenarios
from faults.disk import FAULTS
from faults.trials import Trials
from fuzz.mutations import SCALE
from support import needs_posix

pytestmark = needs_posix

GROUPS = (scenarios, lessons, learning, other_stores, agents)
SCENARIOS = [each for group in GROUPS for each in group.SCENARIOS]


def spread(points, count):
    return [
        points[len(points) * (2 * number + 1) // (2 * count)] for number in range(count) if points
    ]


def chosen(scenario, points, operations):
    if SCALE > 1:
        return points
    kills = [point for point in points if FAULTS[point[0]].kills]
    errors = [point for point in points if point not in kills]
    some = spread(kills, scenario.sample // 2) + spread(errors, (scenario.sample + 1) // 2)
    for fault, operation, part in scenario.always:
        places = [
            at for at, (name, path) in enumerate(operations) if name == operation and part in path
        ]
        assert places, f"the command no longer does this: {operation} {part}"
        some += [(fault, at) for at in places]
    return list(dict.fromkeys(some))


# The child runs one command and dies, so no other thread's lock can matter to it.
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_command_survives_every_fault(scenario, repo):
    trials = Trials(scenario(), repo)
    operations = trials.operations()
    assert len(operations) >= scenario.fewest_operations
    points = [
        (name, at)
        for name, fault in FAULTS.items()
        for at, (operation, _) in enumerate(operations)
        if operation in fault.starts
    ]
    assert scenario.writes_no_bytes or {name for name, _ in points} == set(FAULTS)
    points = chosen(scenario, points, operations)
    failures = []
    for name, at in points:
        try:
            trials.suffer(FAULTS[name], at)
        except AssertionError as error:
            failures.append(f"{name}, at {at} {operations[at]}: {error}")
    assert not failures, "\n".join(failures)
    kills = sum(FAULTS[name].kills for name, _ in points)
    print(f"{scenario.__name__}: {len(operations)} operations, {len(points)} faults, {kills} kills")
