"""The `metric` tool: a draft is resolved field by field, laid over the request that it follows, and answered."""

from collections.abc import Sequence
from dataclasses import replace

from plugins.base import Denied, Outcome, Retry, Stated
from plugins.base.outcomes import Option
from plugins.data import wording
from plugins.data.arguments import BOUNDS, BREAKDOWN, EVERYTHING, PERIODS, BoundArgument, MetricArguments
from plugins.data.metrics.comparisons import Comparisons
from plugins.data.metrics.figures import Figures
from plugins.data.metrics.filters import Filters, nearest
from plugins.data.metrics.inquiry import Inquiry, Unresolved
from plugins.data.metrics.ratios import Ratios, ratio_unit
from plugins.data.request import BY_DATE, GRAINS, Bound, Comparison, Filter, Memory, Reading, Request
from plugins.data.spelling import key
from plugins.language.periods import Period
from plugins.language.quantities import Quantity, same_unit, unit_of, written
from plugins.text.words import FUNCTION_WORDS, mentions, words


async def measure(draft: MetricArguments, inquiry: Inquiry) -> Outcome:
    try:
        request = await resolve(draft, inquiry)
    except Unresolved as unresolved:
        return unresolved.outcome
    figures = Figures(inquiry, request)
    told = await (Ratios(figures) if request.compare == "ratio" else Comparisons(figures)).tell()
    if not any(each.evidence for each in told):
        return Denied(reason=told[0].finding.statement)
    memory = Memory(
        question=inquiry.question,
        request=request.but(ignored=tuple(dict.fromkeys([*request.ignored, *draft.unsupported]))),
        dated=tuple(draft.periods) or inquiry.memory.dated,
        shown=next((each.shown for each in told if each.shown), None),
    )
    evidence = {item.id: item for each in told for item in each.evidence}
    return Stated(findings=tuple(each.finding for each in told), evidence=tuple(evidence.values()), state=memory.state)


async def resolve(draft: MetricArguments, inquiry: Inquiry) -> Request:
    earlier = None if EVERYTHING in draft.clear else inquiry.earlier
    if earlier and earlier.compare == "ratio" and tuple(draft.metrics) in ((), earlier.metrics) and not draft.rows:
        draft = draft.model_copy(update={"compare": draft.compare or "ratio"})
    metrics, ratio = _metrics(draft, inquiry, earlier), draft.compare == "ratio"
    request = Request(
        metrics=metrics,
        filters=await Filters(inquiry, metrics[:1] if ratio else metrics, draft.filters).resolve(),
        periods=_periods(draft.periods, inquiry, _dated(metrics, inquiry) if ratio else metrics),
        bounds=tuple(_bound(each, draft, inquiry, metrics) for each in draft.bounds),
        by=tuple(dict.fromkeys(_breakdown(name, draft, inquiry, metrics) for name in draft.by)),
        order=draft.order,
        top=draft.top,
        rows=draft.rows,
        compare=draft.compare,
        guessed=draft.doubtful or bool(draft.unsupported),
    )
    if earlier:
        request = await _revised(earlier, request, draft.clear, inquiry)
    named = request.several and request.by == (request.several.dimension,)
    if named and request.compare == "difference" and len(request.periods) < 2:
        request = request.but(by=(), top=None)  # the values are set against each other, which a table would not do
    return _checked(_completed(request, inquiry), inquiry)


def _metrics(draft: MetricArguments, inquiry: Inquiry, earlier: Request | None) -> tuple[str, ...]:
    known = inquiry.compiler.metrics
    metrics = tuple(dict.fromkeys(draft.metrics)) or (earlier.metrics if earlier else ())
    if not metrics or not set(metrics) <= known.keys():
        raise Unresolved(f"Give `metrics` from among: {', '.join(known) or 'none'}.")
    if draft.compare == "ratio":
        if len(metrics) != 2:
            raise Unresolved("A ratio needs two `metrics`: the first is divided by the second.")
        return metrics
    # What is left of a budget is told with the budget and the spend, so it stands for all three.
    for name, metric in known.items():
        compared = draft.compare in ("difference", "share") and set(metric.operands) == set(metrics)
        if metric.remainder and (name in metrics or compared):
            metrics = (name, *(other for other in metrics if other not in (name, *metric.operands)))
    return metrics


def _dated(metrics: Sequence[str], inquiry: Inquiry) -> Sequence[str]:
    """The sides of a ratio that its dates apply to. The other is taken as of today."""
    return [name for name in metrics if inquiry.compiler.supports(name, "month")] or metrics


def _periods(phrases: Sequence[str], inquiry: Inquiry, metrics: Sequence[str]) -> tuple[Period, ...]:
    job, calendar = inquiry.job, inquiry.calendar
    repeated = phrases and tuple(phrases) == inquiry.memory.dated and not job.asked
    if repeated and inquiry.earlier and not any(mentions(message, phrases[-1]) for message in job.words[-1:]):
        return inquiry.earlier.periods  # "the year before", copied from the last turn, must not step back again
    periods: list[Period] = []
    for phrase in phrases:
        if not (found := (replace(calendar, previous=periods[-1]) if periods else calendar).read(phrase)):
            text = wording.WHICH_DATES(job.language, words=wording.quoted([phrase], job.language))
            reason = f"{phrase!r} is not a period that code can read. Give only their words for the period."
            raise Unresolved(Retry(reason=reason, otherwise=inquiry.ask(text)))
        periods += found
    undated = [name for name in metrics if not inquiry.compiler.supports(name, "month")]
    if undated and not all(period.holds(calendar.today) for period in periods):
        raise Unresolved(f"{undated[0]} has no dates: it tells only how things stand today.")
    return () if len(undated) == len(metrics) else tuple(dict.fromkeys(periods))


def _bound(argument: BoundArgument, draft: MetricArguments, inquiry: Inquiry, metrics: Sequence[str]) -> Bound:
    language = inquiry.job.language
    if (amount := _amount(argument.amount)) is None:
        question = inquiry.ask(wording.WHICH_AMOUNT(language, words=wording.quoted([argument.amount], language)))
        raise Unresolved(Retry(reason=f"{argument.amount!r} is not one amount.", otherwise=question))
    entries = [inquiry.compiler.metrics[name] for name in metrics]
    # Neither a remainder nor a percentage is found on a single row.
    of_groups = argument.of == "group" or entries[0].remainder or (draft.compare == "ratio" and amount.unit == "%")
    units = [entry.unit for entry in entries] if of_groups else list(map(inquiry.compiler.amount_unit, metrics))
    if draft.compare == "ratio":
        units = [ratio_unit(*entries)] if of_groups else units[:1]
    for unit in units:
        if amount.unit and unit and not same_unit(amount.unit, unit_of(unit)):
            raise Unresolved(Denied(reason=wording.MIXED(language, one=amount.unit, other=unit)))
    return Bound(operator=argument.operator, value=amount.value, of_groups=of_groups)


def _amount(phrase: str) -> Quantity | None:
    """A number with its scale and unit, and no other word: "1.500 €", "30k", "2 millones"."""
    if len(found := written(phrase)) != 1:
        return None
    rest = words(f"{phrase[: found[0].start]} {phrase[found[0].end :]}")
    return found[0].quantity if set(rest) <= FUNCTION_WORDS else None


def _breakdown(name: str, draft: MetricArguments, inquiry: Inquiry, metrics: Sequence[str]) -> str:
    """A dimension or a grain of time, by its name or by what the catalog calls it."""
    usable = [each for each in (*inquiry.values, *GRAINS) if _splits(each, metrics, draft.compare, inquiry)]
    if name in usable:
        return name
    called = [
        each
        for each, entry in inquiry.catalog.dimensions.items()
        if each in usable and key(name) in map(key, (entry.label.en, entry.label.es, *entry.words))
    ]
    if not called:
        raise Unresolved(f"{', '.join(metrics)} cannot be split by {name!r}. Use one of: {', '.join(usable)}.")
    if len(called := nearest(inquiry, metrics, called)) == 1:
        return called[0]
    language = inquiry.job.language
    options = tuple(
        Option(
            label=wording.dimension_name(inquiry.catalog, each, language),
            changes={"by": [each if other == name else other for other in draft.by]},
        )
        for each in called
    )
    raise Unresolved(inquiry.ask(wording.WHICH(language, words=wording.quoted([name], language)), options))


def _splits(name: str, metrics: Sequence[str], compare: Comparison | None, inquiry: Inquiry) -> bool:
    """A divisor with no dates is the same in every month."""
    if compare == "ratio" and name in GRAINS and not inquiry.compiler.supports(metrics[1], "month"):
        metrics = metrics[:1]
    return all(inquiry.compiler.supports(metric, name) for metric in metrics)


async def _revised(old: Request, new: Request, cleared: Sequence[str], inquiry: Inquiry) -> Request:
    """A follow-up keeps whatever it neither replaces nor clears."""
    compiler, same = inquiry.compiler, new.metrics == old.metrics

    filtered = new.metrics[:1] if new.compare == "ratio" else new.metrics

    def fits(name: str, metrics: Sequence[str] = filtered) -> bool:
        return name not in cleared and all(compiler.supports(metric, name) for metric in metrics)

    kept = [each for each in old.filters if fits(each.dimension) and not await _displaced(each, new, inquiry)]
    excluded = {(f.dimension, value) for f in new.filters if f.exclude for value in f.values}
    for index, each in enumerate(kept):
        if left := tuple(value for value in each.values if (each.dimension, value) not in excluded):
            kept[index] = each.model_copy(update={"values": left, "said": ""})
    kept = [each for each in kept if not {(each.dimension, value) for value in each.values} & excluded]
    dated = _dated(new.metrics, inquiry) if new.compare == "ratio" else new.metrics
    periods = new.periods or (old.periods if fits("month", dated) and PERIODS not in cleared else ())
    if new.compare == "difference" and len(new.periods) == len(old.periods) == 1 and not new.several:
        periods = tuple(dict.fromkeys([*old.periods, *new.periods]))  # "is that more than the year before?"
    elif new.compare == "difference" and len(old.periods) < 2 and len(new.filters) == 1 and not new.several:
        new = _against(old, new)
    request = new.but(
        filters=(*kept, *new.filters),
        periods=periods,
        guessed=new.guessed or (old.guessed and same),
        ignored=old.ignored,
    )
    if not (new.by or new.rows or BREAKDOWN in cleared):
        named = {each.dimension for each in new.filters if not each.exclude}
        by = tuple(n for n in old.by if n not in (*cleared, *named) and _splits(n, new.metrics, new.compare, inquiry))
        rows = old.rows and same
        if by or rows:
            request = request.but(by=by, rows=rows, order=new.order or old.order, top=new.top or old.top)
        if not new.compare and old.compare and _still_compares(request, old):
            request = request.but(compare=old.compare)
    if not new.bounds and BOUNDS not in cleared and (same or all(map(compiler.amount, filtered))):
        alike = request.by == old.by and (request.compare == "ratio") == (old.compare == "ratio")
        request = request.but(bounds=tuple(b for b in old.bounds if not b.of_groups or alike))
    return request


def _still_compares(request: Request, old: Request) -> bool:
    """Whether the comparison that was asked for before still has something to compare."""
    if old.compare == "ratio":
        return False  # it goes with its metrics, and these are others
    if old.compare == "difference":
        return len(request.periods) > 1 or request.several is not None or len(request.metrics) > 1
    return request.by == old.by and bool(request.by or request.filters)


def _against(old: Request, new: Request) -> Request:
    """The new value beside the old one, for "how does that compare with Legal?"."""
    (named,) = new.filters
    before = [v for f in old.filters if f.dimension == named.dimension and not f.exclude for v in f.values]
    if named.exclude or named.group:
        return new
    return new.but(filters=(named.model_copy(update={"values": tuple(dict.fromkeys([*before, *named.values]))}),))


async def _displaced(old: Filter, new: Request, inquiry: Inquiry) -> bool:
    """Whether a new filter or breakdown takes an old filter's place, as "meals" does that of "taxi"."""
    if old.dimension in new.by and not old.exclude and len(old.values) == 1:
        return True
    entries = inquiry.catalog.dimensions
    for each in (each for each in new.filters if not each.exclude):
        if each.dimension == old.dimension:
            return True
        if old.exclude or entries[each.dimension].table != entries[old.dimension].table:
            continue
        sql = inquiry.compiler.sql(Reading(metric=new.metrics[0], by=(old.dimension, each.dimension)))
        pairs = (await inquiry.source.database.query(inquiry.job.caller, sql)).rows
        nested = any(len({pair[side] for pair in pairs}) == len(pairs) for side in (0, 1))
        if nested and not any(a in old.values and b in each.values for a, b, _ in pairs):
            return True
    return False


def _completed(request: Request, inquiry: Inquiry) -> Request:
    """With the fields that the others imply."""
    compiler, metrics = inquiry.compiler, request.metrics
    if request.compare == "trend":
        if not all(compiler.supports(metric, "month") for metric in metrics) or set(request.by) - set(GRAINS):
            raise Unresolved("A trend needs a dated metric, and no `by` but a unit of time.")
        if len(request.periods) > 1:
            return _completed(request.but(compare="difference", by=()), inquiry)
        request = request.but(by=request.by[:1] or ("month",), order=None, top=None, rows=False)
    if request.top and not request.order:
        request = request.but(order="most")
    if request.compare == "ratio":
        if (named := request.several) and not request.by and _splits(named.dimension, metrics, "ratio", inquiry):
            request = request.but(by=(named.dimension,))
        if request.order and not request.by:
            raise Unresolved("To rank a ratio, give `by`.")
    if request.order and not request.by and not request.rows:
        several = request.order not in BY_DATE and (request.several or len(request.periods) > 1)
        request = request.but(compare="difference", top=None) if several else request.but(rows=True)
    return request


def _checked(request: Request, inquiry: Inquiry) -> Request:
    """The fields must make sense together."""
    compiler, metrics = inquiry.compiler, request.metrics
    if request.rows and (request.by or request.compare or not all(map(compiler.listing, metrics))):
        raise Unresolved("`rows` lists the records of a metric that has them, and takes no `by` or `compare`.")
    by_amount = any(not bound.of_groups for bound in request.bounds)
    measured = all(map(compiler.amount, metrics[:1] if request.compare == "ratio" else metrics))
    if (by_amount or (request.rows and request.order in ("most", "least"))) and not measured:
        raise Unresolved("This metric's records have no amount. To rank or bound groups, give `by`.")
    if request.order in BY_DATE and not (request.rows and all(compiler.supports(m, "month") for m in metrics)):
        dated = ", ".join(name for name in compiler.metrics if compiler.supports(name, "month"))
        raise Unresolved(f"`{request.order}` orders the `rows` of a dated metric: {dated or 'there is none'}.")
    if any(bound.of_groups for bound in request.bounds) and not request.by:
        raise Unresolved("A bound on groups needs `by`. Leave out a limit that the total is only compared with.")
    return request
