import pytest

import grundy

RULES = """
game take(n) { move for k in [1, 3, 4] -> take(n - k) }
game square(n) { move for k in 1..isqrt(n) -> square(n - k * k) }
fn spin(n) = sum(1 for k in 1..n)
"""


@pytest.fixture
def session():
    session = grundy.Session()
    session.load(RULES)
    return session


@pytest.fixture
def take():
    """The values of `take`, by the definition."""
    values = []
    for n in range(200):
        options = {values[n - k] for k in (1, 3, 4) if k <= n}
        values.append(min(set(range(4)) - options))
    return values
