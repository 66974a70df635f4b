"""From the employee's words for a value to the value. Nothing is filtered by what they did not say."""

from collections.abc import Sequence
from dataclasses import dataclass

from plugins.base import Denied, Retry
from plugins.base.outcomes import Option
from plugins.data import wording
from plugins.data.arguments import FilterArgument
from plugins.data.catalog import Relative
from plugins.data.metrics.inquiry import Inquiry, Unresolved
from plugins.data.request import Filter
from plugins.data.spelling import key
from plugins.text.words import FUNCTION_WORDS

OPTIONS_OFFERED = 8
VALUES_TOLD = 30

Match = tuple[str, str]
"""A dimension and one of its values."""


def nearest(inquiry: Inquiry, metrics: Sequence[str], dimensions: Sequence[str]) -> list[str]:
    """Among dimensions that one name fits: not those that need an `after` word, and then the metric's own table."""
    entries = inquiry.catalog.dimensions
    own = {part.table for metric in metrics for part in inquiry.catalog.parts(metric).values()}
    plain = [name for name in dimensions if not entries[name].after] or list(dimensions)
    return [name for name in plain if entries[name].table in own] or plain


@dataclass(frozen=True)
class Filters:
    inquiry: Inquiry
    metrics: tuple[str, ...]
    given: Sequence[FilterArgument]

    async def resolve(self) -> tuple[Filter, ...]:
        """One filter for each dimension's values, and another for its exclusions."""
        joined: dict[tuple[str, bool], Filter] = {}
        for argument in self.given:
            found = (await self._one(argument)).model_copy(update={"exclude": argument.exclude})
            if not all(self.inquiry.compiler.supports(metric, found.dimension) for metric in self.metrics):
                raise Unresolved(f"{', '.join(self.metrics)} cannot be filtered by {found.dimension}.")
            if (other := joined.get((found.dimension, found.exclude))) and other.values != found.values:
                values = tuple(dict.fromkeys([*other.values, *found.values]))
                said = ", ".join(filter(None, [other.said, found.said]))
                found = Filter(dimension=found.dimension, values=values, exclude=found.exclude, said=said)
            joined[found.dimension, found.exclude] = found
        return tuple(joined.values())

    async def _one(self, argument: FilterArgument) -> Filter:
        values, dimension = self.inquiry.values, argument.dimension
        if dimension and dimension not in values:
            raise Unresolved(f"There is no dimension {dimension!r}. Use one of: {', '.join(values)}.")
        if argument.picked and self.inquiry.job.asked and argument.value in values.get(dimension, ()):
            return Filter(dimension=dimension, values=(argument.value,))
        if argument.position is not None:
            return self._shown(argument)
        usable = [name for name in values if all(self.inquiry.compiler.supports(m, name) for m in self.metrics)]
        # The dimension that was given comes first; a model may have taken a concept for a category.
        searched = [[dimension], usable] if dimension else [usable]
        for dimensions in searched:
            if found := await self._named(argument, argument.said, dimensions):
                return found
        if partial := self._partial(argument.said, searched[0]):
            return self._only(argument, partial)
        if found := await self._named(argument, argument.value, searched[0]):
            return self._translated(argument, found)
        if not dimension and (elsewhere := await self._named(argument, argument.said, list(values))):
            return elsewhere
        raise Unresolved(self._unknown(argument))

    async def _named(self, argument: FilterArgument, phrase: str, dimensions: Sequence[str]) -> Filter | None:
        """By a value's own name, its synonyms, or a relative's words."""
        matches: list[Match] = []
        for name in dimensions if key(phrase) else ():
            entry = self.inquiry.catalog.dimensions[name]
            # "The Sales department" is Sales.
            captions = {word for text in (entry.label.en, entry.label.es, *entry.words) for word in key(text)}
            wanted = {key(phrase), tuple(word for word in key(phrase) if word not in captions)} - {()}
            for relative in entry.relative:
                if key(phrase) in map(key, relative.words):
                    return await self._relative(name, relative, argument.said)
            found = [v for v in self.inquiry.values[name] if wanted & set(map(key, (v, *entry.values.get(v, ()))))]
            matches += [(name, value) for value in ([phrase] if phrase in found else found)]
        return self._only(argument, matches) if matches else None

    async def _relative(self, dimension: str, relative: Relative, said: str) -> Filter:
        job = self.inquiry.job
        values = tuple(await self.inquiry.source.relative(job.caller, relative.sql))
        if not values and not relative.label:
            reason = wording.NO_RELATIVE(job.language, words=wording.quoted([said], job.language))
            raise Unresolved(Denied(reason=reason))
        group = f"{relative.label(job.language)} ({job.caller.name})" if relative.label else ""
        return Filter(dimension=dimension, values=values, group=group)

    def _partial(self, said: str, dimensions: Sequence[str]) -> list[Match]:
        """The values of which the words are a part, as a first name is."""
        wanted = set(key(said)) - FUNCTION_WORDS
        return [(d, v) for d in dimensions for v in self.inquiry.values[d] if wanted and wanted < set(key(v))]

    def _only(self, argument: FilterArgument, matches: list[Match]) -> Filter:
        dimensions = list(dict.fromkeys(dimension for dimension, _ in matches))
        if len({key(value) for _, value in matches}) == 1:
            dimensions = nearest(self.inquiry, self.metrics, dimensions)
        matches = [match for match in matches if match[0] in dimensions]
        if len(matches) == 1:
            return Filter(dimension=matches[0][0], values=(matches[0][1],))
        language = self.inquiry.job.language
        text = wording.WHICH(language, words=wording.quoted([argument.said], language))
        raise Unresolved(self.inquiry.ask(text, self._options(argument, matches)))

    def _options(self, argument: FilterArgument, matches: Sequence[Match]) -> tuple[Option, ...]:
        options = []
        several = len({dimension for dimension, _ in matches}) > 1
        for dimension, value in matches[:OPTIONS_OFFERED]:
            picked = argument.model_copy(update={"dimension": dimension, "value": value, "picked": True})
            filters = [(picked if each is argument else each).model_dump(mode="json") for each in self.given]
            name = wording.dimension_name(self.inquiry.catalog, dimension, self.inquiry.job.language)
            label = f"{value} ({name})" if several else value
            options.append(Option.model_validate({"label": label, "changes": {"filters": filters}}))
        return tuple(options)

    def _shown(self, argument: FilterArgument) -> Filter:
        """Rows of the previous result, or people whom another answer showed."""
        shown, position = self.inquiry.memory.shown, argument.position or 0
        if shown is None or argument.dimension not in ("", shown.dimension):
            shown = self._people(argument.dimension)
        values = shown.values if shown else ()
        values = values[-1:] if position == -1 else values[position - 1 : position] if position else values
        if not shown or not values or not set(values) <= set(self.inquiry.values.get(shown.dimension, ())):
            raise Unresolved(self._unknown(argument, "No such row was shown. Give the value, and no position."))
        return Filter(dimension=shown.dimension, values=values)

    def _people(self, dimension: str) -> Filter | None:
        entries = self.inquiry.catalog.dimensions
        name = next((each for each in self.inquiry.values if entries[each].people and dimension in ("", each)), None)
        names = tuple(handle.label or handle.ref for handle in self.inquiry.job.shown("person"))
        return Filter(dimension=name, values=names) if name else None

    def _translated(self, argument: FilterArgument, found: Filter) -> Filter:
        """A model's word for what the employee's words mean. The answer shows both."""
        earlier, catalog = self.inquiry.earlier, self.inquiry.catalog
        before = [self.inquiry.memory.shown, self._people(found.dimension), *(earlier.filters if earlier else ())]
        if any(each and each.dimension == found.dimension and set(found.values) <= set(each.values) for each in before):
            return found
        taken = [word for m in catalog.metrics.values() for word in (m.label.en, m.label.es, *m.words)]
        taken += [word for table in catalog.tables.values() for word in table.words]
        said = key(argument.said)
        if set(said) <= FUNCTION_WORDS or said in map(key, taken) or self.inquiry.calendar.read(argument.said):
            raise Unresolved(f"{argument.said!r} does not name {argument.value!r}. Filter only by what was said.")
        return found.model_copy(update={"said": argument.said})

    def _unknown(self, argument: FilterArgument, reason: str = "") -> Retry:
        language, known = self.inquiry.job.language, self.inquiry.values.get(argument.dimension, [])
        few = [(argument.dimension, value) for value in known] if len(known) <= OPTIONS_OFFERED else []
        text = wording.UNKNOWN_VALUE(language, words=wording.quoted([argument.said], language))
        listed = f" Its values: {', '.join(known)}." if 0 < len(known) <= VALUES_TOLD else ""
        return Retry(
            reason=reason
            or f"No {argument.dimension or 'value'} is called {argument.said!r}.{listed} "
            "Give the value that it means. If there is none, repeat the call, and the employee is asked.",
            otherwise=self.inquiry.ask(text, self._options(argument, few)),
        )
