"""Adding up a farm's attempts and its setup, and pricing them."""

from collections import defaultdict
from collections.abc import Sequence

from rigfarm.errors import InputError
from rigfarm.farm.cost.averages import PUBLISHED, averaged
from rigfarm.farm.cost.prices import Prices
from rigfarm.farm.cost.results import CostItem, CostReport
from rigfarm.farm.cost.setup import Setup
from rigfarm.farm.cost.spending import Spent
from rigfarm.farm.records import Attempt
from rigfarm.farm.store import Farm
from rigfarm.model import Usage, validate

REVIEW = "review"


def cost_of(farm: Farm, prices: Prices, data_seconds: float) -> CostReport:
    """`data_seconds` is the length of all its episodes together."""
    setup, attempts, admitted = Setup.read(farm), 0, 0
    seconds: dict[str, float] = defaultdict(float)
    reviews = Spent(name=REVIEW)
    for attempt in farm.ledger:
        attempts, admitted = attempts + 1, admitted + attempt.passed
        for stage, spent in attempt.seconds.items():
            seconds[stage] += spent
        if REVIEW in attempt.seconds or attempt.cost != 0:
            reviews = Spent.total(REVIEW, [reviews, _reviews_of(farm, attempt)])
    stages = {stage: Spent(name=stage, seconds=spent) for stage, spent in seconds.items()}
    if reviews != Spent(name=REVIEW):
        stages[REVIEW] = reviews.but(seconds=seconds[REVIEW])
    elsewhere = [Spent(name="physics, in the first farm", seconds=setup.physics_seconds * attempts)]
    each = [*(elsewhere if setup.physics_seconds else ()), *stages.values()] if admitted else []
    once = list(setup.once)
    if prices.one_time is not None:
        once = [*(spent for spent in once if not spent.gap), Spent(name="given as --one-time", paid=prices.one_time)]
    once_items, each_items = _items(once, prices, 1), _items(each, prices, admitted)
    length = data_seconds / admitted if admitted else None
    return CostReport(
        **vars(averaged(_sum(once_items), _sum(each_items) if admitted else None, length)),
        admitted=admitted,
        attempts=attempts,
        episode_seconds=length,
        once=once_items,
        each=each_items,
        prices=prices.model_dump(exclude={"version"}),
        notes=(
            *["No episode has been admitted yet."] * (not admitted),
            *_notes(once, each, prices),
        ),
        published=PUBLISHED,
    )


def _reviews_of(farm: Farm, attempt: Attempt) -> Spent:
    """The dollars are on the attempt's line where they were known, and the tokens in its folder."""
    try:
        folder = farm.folder_of(attempt)
        reviews = farm.meta_in(folder).reviews
        answers = [(validate(Usage, each.get("usage", {}), folder), each.get("dollars")) for each in reviews]
    except InputError:
        answers = []
    if attempt.cost is not None:
        return Spent.total(REVIEW, (Spent.by_review(usage, 0.0) for usage, _ in answers)).but(paid=attempt.cost)
    if not answers:
        return Spent(name=REVIEW, gap=f"the tokens of attempt {attempt.index} are not on record")
    return Spent.total(REVIEW, (Spent.by_review(*answer) for answer in answers))


def _items(spending: Sequence[Spent], prices: Prices, shares: int) -> tuple[CostItem, ...]:
    def share(amount: float | None, known: bool = True) -> float | None:
        return amount / shares if known and amount is not None else None

    return tuple(
        CostItem(
            name=spent.name,
            seconds=share(spent.seconds, bool(spent.seconds) or not spent.gap),
            input_tokens=share(spent.tokens.input, not spent.gap),
            output_tokens=share(spent.tokens.output, not spent.gap),
            dollars=share(prices.of(spent)[0]),
        )
        for spent in spending
    )


def _sum(items: Sequence[CostItem]) -> float | None:
    known = [item.dollars for item in items if item.dollars is not None]
    return sum(known, 0.0) if len(known) == len(items) else None


def _notes(once: Sequence[Spent], each: Sequence[Spent], prices: Prices) -> list[str]:
    lacking = dict.fromkeys(name for spent in (*once, *each) for name in prices.of(spent)[1])
    options = ", ".join(f"--{name.replace('_', '-')}" for name in lacking)
    return [
        *[f"Prices that are not known: give `rigfarm cost` {options}."] * bool(lacking),
        *(f"The {spent.name} is unknown, as {spent.gap}. Give its cost as --one-time." for spent in once if spent.gap),
        *(f"The {spent.name} is unknown, as {spent.gap}." for spent in each if spent.gap),
        *(f"The tokens of the {spent.name} are in part estimated." for spent in once if spent.tokens.estimated),
    ]
