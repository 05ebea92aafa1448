"""Who answered, under which design, and whose answers do not count."""

from collections import Counter
from collections.abc import Iterator

from annotation.models import Design, OfflineResult, Recruiter
from annotation.models.designs import Scale
from annotation.rule import VoteStatus
from annotation.studies.summary import NumberSummary, ReplySummary, participant_summary
from annotation.task_table import all_tasks
from norms.formats.report import counted
from publishing.paper import joined, were
from publishing.releases.facts import DesignUse, ReleaseFacts
from publishing.releases.references import Bibliography

_SCALES = {
    Scale.YES_NO: "yes, no or unsure",
    Scale.QUANTIFIERS: "all, most, some, none or unsure (all and most counted as yes)",
}


def procedure(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not facts.answers:
        return
    example = f" to statements such as “{facts.example}”" if facts.example else ""
    yield f"In all, {_gave(facts.study['raters'], facts.answers)}{example}."
    described: dict[str, int] = {}
    for use in facts.designs:
        if use.design is None:
            yield from _unrecorded(use, facts)
            continue
        conditions = _conditions(use.design)
        if len(facts.designs) == 1:
            yield conditions
            continue
        under = f"Under version {use.design.version} of the design, {_gave(use.raters, use.answers)}"
        if conditions in described:
            yield f"{under}, with the scale and display of version {described[conditions]}."
        else:
            yield f"{under}. {conditions}"
            described[conditions] = use.design.version


def _gave(raters: int, answers: int) -> str:
    return f"{counted(raters, 'rater')} gave {counted(answers, 'answer')}"


def _conditions(design: Design) -> str:
    order = "in random order" if design.shuffle else "in the order in which they were proposed"
    scores = "could" if design.show_scores else "could not"
    scale = _SCALES[Scale(design.scale)]
    return f"Raters answered {scale}, saw the statements {order}, and {scores} see the model’s scores."


def _unrecorded(use: DesignUse, facts: ReleaseFacts) -> Iterator[str]:
    some = f"{counted(use.answers, 'answer')} from {counted(use.raters, 'rater')}"
    yield (
        f"For {some if len(facts.designs) > 1 else 'these answers'} the design was not recorded, "
        "so it is not known whether the model’s scores were shown."
    )
    if use.quantifier_answers:
        yield f"Of them, {were(use.quantifier_answers)} all, most, some or none (all and most counted as yes)."


def exclusions(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    votes, reasons = facts.votes_by_status, facts.study["exclusions"]
    if checks := votes[VoteStatus.CHECK]:
        yield f"Raters gave {counted(checks, 'answer')} to check questions, which did not enter the norms."
    if reasons:
        why = "; ".join(f"{reason.rstrip('.')}: {count}" for reason, count in Counter(reasons).items())
        yield f"In verifying, {were(len(reasons), 'rater')} excluded, and their answers not counted ({why})."
    elif facts.answers:
        yield "No rater was excluded."
    yield from _flagged_people(facts)
    if erased := facts.study["withdrawn"]:
        yield f"The data of {counted(erased, 'participant')} were withdrawn and erased."
    if unknown := votes[VoteStatus.WORD_UNKNOWN]:
        yield f"We did not count {counted(unknown, 'answer')} about a word that the rater said they did not know."
    if late := votes[VoteStatus.PAST_MAXIMUM]:
        yield f"We did not count {counted(late, 'answer')} that came after a pair had its maximum number."


def _flagged_people(facts: ReleaseFacts) -> Iterator[str]:
    kept = facts.project.raters.filter(excluded=False, withdrawn=False)
    people, flags = set[int](), set[str]()
    for task in all_tasks():
        for rater, progress in task.progress(facts.project, kept, None).items():
            if progress.flags:
                people.add(rater)
                flags.update(progress.flags)
    if people:
        yield f"We kept {counted(len(people), 'participant')} whom a check flagged ({', '.join(sorted(flags))})."


_TOOLS = {OfflineResult.Tool.JSPSYCH: "a jsPsych experiment", OfflineResult.Tool.QUALTRICS: "a Qualtrics survey"}


def recruitment(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    people = participant_summary(facts.project)
    if not people.started:
        return
    time = f", in a median of {people.median_minutes:.1f} minutes" if people.median_minutes else ""
    started = f"{counted(people.started, 'participant')} {_recruiters(people.by_recruiter)}"
    yield f"We recruited {started}, of whom {people.finished:,} finished{time}."
    for tool, count in people.by_tool.items():
        yield f"Of them, {counted(count, 'participant')} answered in {_TOOLS[OfflineResult.Tool(tool)]}."
    if people.screened_out:
        yield f"Another {were(people.screened_out)} screened out by their replies to the background questions."
    if people.declined:
        yield f"Consent was declined {counted(people.declined, 'time')}."
    if people.given_attention_checks:
        checked = f"Of the {people.given_attention_checks:,} who were given attention checks"
        yield f"{checked}, {people.failed_attention_checks:,} failed two or more."
    if people.excluded:
        yield f"Of those recruited, {were(people.excluded)} excluded."


def background(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    for summary in participant_summary(facts.project).background:
        yield f"To “{summary.question}”, {_replies(summary)}."


def _recruiters(counts: dict[str, int]) -> str:
    ways = {name: "directly" if name == Recruiter.OTHER else f"through {Recruiter(name).label}" for name in counts}
    return joined(ways.values()) if len(ways) == 1 else f"({joined(f'{counts[name]:,} {ways[name]}' for name in ways)})"


def _replies(summary: NumberSummary | ReplySummary) -> str:
    if isinstance(summary, NumberSummary):
        spread = f"SD = {summary.sd:.1f}, range {summary.lowest:g} to {summary.highest:g}, n = {summary.people:,}"
        return f"the mean reply was {summary.mean:.1f} ({spread})"
    if not summary.named:
        return f"{summary.people:,} gave replies that too few shared to be named"
    others = [f"{summary.others:,} something else"] if summary.others else []
    (text, count), *rest = summary.named
    return joined([f"{count:,} replied “{text}”", *(f"{count:,} “{text}”" for text, count in rest), *others])
