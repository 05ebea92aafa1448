"""Who listed features for the published words, and how their answers were coded."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, QuerySet

from annotation.audits.results import OUTGROWN, coder_agreements, reported_accuracy
from annotation.coding.samples.frequencies import published_codes
from annotation.coding.samples.readiness import summarise
from annotation.coding.samples.rules import Findings, findings_of
from annotation.models import Assignment, Coder, FeatureList, PublishedCode, Sample, SampleWord
from annotation.models.coding import Rule
from annotation.tasks.listing.flags import FLAGS, flagged, has_flag
from modelling.estimation.directing import FIRST_LISTS
from norms.formats.report import counted
from norms.labels import public_name
from norms.models import Project
from norms.sets.listers import STANDARD_LISTERS
from publishing.fitness.results import estimate
from publishing.paper import correlation, joined, span, were
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import Bibliography, typed_reference, vector_references

COVERAGE = typed_reference(
    "Canessa, E., Chaigneau, S. E., Lagos, R., & Medina, F. A. (2021). How to carry out conceptual properties norming "
    "studies as parameter estimation studies: Lessons from ecology. Behavior Research Methods, 53, 354–370. "
    "https://doi.org/10.3758/s13428-020-01439-8"
)


def _published_lists(facts: ReleaseFacts) -> QuerySet[FeatureList]:
    codes = published_codes(SampleWord.objects.current(facts.project).values("concept"))
    return FeatureList.objects.filter(pk__in=codes.values("answer__feature_list"))


def collection(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (words := SampleWord.objects.current(facts.project)).exists():
        return
    codes, summary, lists = published_codes(words.values("concept")), summarise(words), _published_lists(facts)
    found = lists.aggregate(people=Count("rater", distinct=True), named=Count("rater"))
    who = counted(found["people"], "participant") if found["named"] == summary.lists else "participants"
    if not lists.exclude(source__model_written=True).exists():
        who = "a language model"
    answers = codes.values("answer").distinct().count()
    yield (
        f"In a feature listing task, {who} gave {counted(answers, 'answer')} in {counted(summary.lists, 'list')} for "
        f"{counted(summary.words, 'word')}, with {span([summary.fewest_listers or 0, summary.most_listers or 0])} "
        "for each word."
    )
    yield f"A list held {answers / summary.lists:.1f} answers on average."
    imported = dict(lists.filter(source__isnull=False).values_list("source").annotate(Count("pk")))
    for source in facts.project.sources.filter(pk__in=imported).defer("report").order_by("pk"):
        citation = bibliography.cite(typed_reference(source.citation)) if source.citation else ""
        which = (
            "The lists were" if imported[source.pk] == summary.lists else f"Of the lists, {were(imported[source.pk])}"
        )
        written = ", which a language model wrote" if source.model_written else ""
        yield f"{which} imported from {source.name}{citation}{written}."
    if summary.mean_coverage is not None:
        yield f"The words’ mean estimated sample coverage was {summary.mean_coverage:.0%}{bibliography.cite(COVERAGE)}."


def instructions(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    """Say what people were asked for, and how the words were dealt, by the designs and links of these lists."""
    if not (lists := _published_lists(facts)).filter(source=None).exists():
        return
    assignments = Assignment.objects.filter(feature_list__in=lists)
    total = assignments.count()

    def for_some(count: int) -> str:
        return "" if count == total else f" (for {counted(count, 'list')})"

    yield "Those who listed here were shown no suggested features, and nobody listed a word twice."
    asked = assignments.filter(design__fewest_phrases__gt=0).values_list("design__fewest_phrases")
    for fewest, count in sorted(asked.annotate(Count("pk"))):
        yield (
            f"They were asked for at least {counted(fewest, 'short phrase')}, and reminded once if they gave fewer or "
            f"mostly single words{for_some(count)}."
        )
    if count := assignments.filter(design__offers_starters=True).count():
        yield f"They were offered neutral ways to begin a phrase, which named no content{for_some(count)}."
    if count := assignments.filter(design__instructs_by_kind=True).exclude(concept__kind="").count():
        yield f"A hint said what to think of for the word’s kind, such as a noun or a verb{for_some(count)}."
    directed = assignments.filter(study__target_precision__isnull=False).values_list("study__target_precision")
    for target, count in sorted(directed.annotate(Count("pk"))):
        yield (
            f"After a word’s first {FIRST_LISTS} lists or more, further ones went to the words whose listers agreed "
            f"least, towards an expected cosine of {target:g} with the counts of {STANDARD_LISTERS} "
            f"listers{for_some(count)}."
        )


def left_out(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    words = SampleWord.objects.current(facts.project)
    given, kept = FeatureList.objects.filter(concept__in=words.values("concept")), _published_lists(facts)
    excluded = facts.project.raters.filter(excluded=True, pk__in=given.values("rater"))
    if reasons := Counter(excluded.order_by("pk").values_list("exclusion_reason", flat=True)):
        why = "; ".join(f"{reason.rstrip('.')}: {count}" for reason, count in reasons.items())
        yield f"We left out the lists of another {counted(reasons.total(), 'participant')} ({why})."
    single = given.exclude(left_out="").exclude(rater__excluded=True)
    if reasons := Counter(dict(single.values_list("left_out").annotate(Count("pk")).order_by("left_out"))):
        why = "; ".join(f"{FeatureList.Reason(reason).label}: {count}" for reason, count in reasons.items())
        yield f"We left out {counted(reasons.total(), 'single list')} ({why})."
    counters = {f"{name}_lists": Count("pk", filter=has_flag([name])) for name in FLAGS}
    found = flagged(kept).aggregate(total=Count("pk", filter=has_flag()), **counters)
    if found["total"]:
        which = "; ".join(
            f"{flag.label}: {count:,}" for name, flag in FLAGS.items() if (count := found[f"{name}_lists"])
        )
        yield f"Of the lists that we kept, {were(found['total'])} flagged by an automatic check ({which})."


def coding(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (words := SampleWord.objects.current(facts.project)).exists():
        return
    summary = summarise(words)
    codes = published_codes(words.values("concept"))
    if codes.filter(chosen_by_model=True).exists():
        reports = Sample.objects.filter(pk__in=words.values("sample")).values_list("coding", flat=True)
        encoders = sorted({report["encoder"] for report in reports if report.get("encoder")})
        cited = bibliography.cite(*(reference for name in encoders for reference in vector_references(name)))
        using = f", using the text encoder {joined(encoders)}{cited}" if encoders else ""
        yield (
            "Answers were split and coded automatically: each part took a known feature that fitted its wording and "
            f"the word, and the rest were grouped into new features by clustering sentence embeddings{using}."
            if codes.filter(coder__isnull=False).exists()
            else "Answers were split, cleaned and grouped into features automatically, by average-link clustering of "
            f"sentence embeddings{using}."
        )
    yield from _language_models(facts.project, codes)
    if not summary.share_confirmed:
        yield "No person checked this coding."
    elif summary.share_confirmed == 1:
        yield "A person confirmed or chose every code."
    else:
        of_pairs = summary.share_confirmed_of_pairs
        behind = "" if of_pairs is None else f", and {of_pairs:.1%} of those of the pairs in the norms"
        yield f"A person confirmed or corrected {summary.share_confirmed:.1%} of the codes{behind}."
    if summary.share_confirmed != 1:
        yield from _audit(facts.project, summary.share_confirmed or 0, codes)
    for agreement in coder_agreements(facts.project):
        kappa = "" if agreement.kappa is None else f" (kappa {agreement.kappa:.2f}, with chance taken within words)"
        yield (
            f"A second coder coded a random {counted(agreement.texts, 'different answer')} blind, and agreed on "
            f"{agreement.share:.1%}{kappa}."
        )


def _language_models(project: Project, codes: QuerySet[PublishedCode]) -> Iterator[str]:
    for coder in project.coders.filter(kind=Coder.Kind.LANGUAGE_MODEL).order_by("pk"):
        if count := codes.filter(coder=coder, chosen_by_model=True).count():
            yield (
                f"The language model {public_name(coder.name)} changed {count:,} of the {codes.count():,} codes, "
                f"with the prompt of Normsmith {coder.version} at temperature 0, and quoted the words behind each. It "
                "did only the work at which it had beaten that coding on answers that people had coded (exact McNemar "
                "test, one-sided p ≤ .025)."
            )


def _audit(project: Project, share_confirmed: float, codes: QuerySet[PublishedCode]) -> Iterator[str]:
    accuracy = reported_accuracy(project)
    if accuracy is None or accuracy.overall is None:
        yield f"The accuracy of the {'other ' * bool(share_confirmed)}codes was not measured."
        return
    share, interval = estimate(accuracy.overall, "share")
    population, unchecked = accuracy.audit.population or 0, codes.filter(is_confirmed=False).count()
    later = f", before there were {unchecked:,}" if unchecked > OUTGROWN * population else ""
    if project.coder_trials.filter(used_at__gt=accuracy.audit.created_at, coder__in=codes.values("coder")).exists():
        later += f"{' and' if later else ','} before the language model’s changes"
    yield (
        f"A person coded blind a random {accuracy.judged:,} of {counted(population, 'unchecked code')}{later}, and "
        f"chose the same feature for {share}, 95% CI {interval}."
    )


def frequencies(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (words := SampleWord.objects.current(facts.project)).exists():
        return
    by_count = words.filter(sample__rule=Rule.COUNT)
    rules = sorted(by_count.values_list("sample__listers_in_30", "sample__least_listers").annotate(Count("pk")))
    thresholds = [
        _threshold(in_30, least) + f" (for {counted(count, 'word')})" * (count < words.count())
        for in_30, least, count in rules
    ]
    kept = f", and it was kept if that was {joined(thresholds)}" if thresholds else ""
    yield f"A feature’s production frequency is the number of different people who listed it{kept}."
    for sample in Sample.objects.filter(pk__in=words.values("sample")).order_by("version"):
        if findings := findings_of(sample):
            yield from _estimates(findings, words.filter(sample=sample))
    if aside := words.filter(in_set__stands=False).count():
        yield f"For {counted(aside, 'concept')} that a source lists too, the source’s rows stand in the norms."
    if replaced := words.filter(in_set__stands=True, concept__added=False).count():
        yield f"For {counted(replaced, 'concept')}, these frequencies stand in place of a source’s."
    yield f"This gave the norms {counted(summarise(words.filter(in_set__stands=True)).pairs, 'listed pair')}."
    if facts.listers.sizes_differ:
        yield (
            "Since samples differ in size, measures that compare concepts use the share of listers; a source that "
            f"states no size is taken to have had {STANDARD_LISTERS}."
        )


def _estimates(findings: Findings, words: QuerySet[SampleWord]) -> Iterator[str]:
    reference, threshold = findings.reference, f"{findings.threshold:g}"
    sizes = Counter((word.listers > reference) - (word.listers < reference) for word in words.only("in_set"))
    if sizes[-1]:
        yield (
            f"For the {counted(sizes[-1], 'word')} with fewer than {reference} listers, we also estimated how many of "
            f"{reference} people would have listed each pair that somebody had, by empirical Bayes from its count and "
            f"from other words’ features. Each word kept its likeliest pairs, as many as were expected to "
            f"reach {threshold}."
        )
    if sizes[0]:
        yield f"The {counted(sizes[0], 'word')} with {reference} listers kept the pairs that {threshold} or more gave."
    if sizes[1]:
        yield (
            f"The {counted(sizes[1], 'word')} with more listers kept as many pairs as reach {threshold} in random "
            f"subsamples of {reference}."
        )
    if sizes[-1] and (accuracy := findings.accuracy):
        yield (
            f"With a quarter of the listers hidden ({counted(accuracy.words, 'word')}), the estimates matched their "
            f"counts at a mean cosine of {correlation(accuracy.cosine_of_estimates)}, against "
            f"{correlation(accuracy.cosine_of_counts)} for the other listers’ own counts, and {accuracy.coverage:.0%} "
            "of the hidden counts lay in their 95% intervals."
        )
    elif sizes[-1]:
        yield "There were too few lists to measure the accuracy of the estimates."
    if (bridge := findings.bridge) and findings.is_equated and bridge.equated and bridge.equated_threshold:
        interval = estimate(bridge.equated_threshold)[1]
        yield (
            f"That threshold (95% CI {interval}) was equated on {counted(len(bridge.words), 'word')} that the imported "
            f"norms have too, with {bridge.known_features:.1f} features on average. It gave them "
            f"{bridge.equated.features:.1f}, where {findings.usual_threshold:g} gave "
            f"{bridge.as_it_stands.features:.1f}."
        )


def _threshold(in_30: int, least: int) -> str:
    return (
        f"at least {least} and at least {in_30} in {STANDARD_LISTERS} of the word’s listers"
        if in_30
        else f"at least {least}"
    )
