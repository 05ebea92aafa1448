"""Verdicts from a votes export, as a reader with only the codebook would work them out. It imports no product code."""

from collections import defaultdict

POINTS = {"yes": 1, "all": 1, "most": 1, "no": -1, "some": -1, "none": -1, "unsure": 0}


def counting_votes(votes):
    """Of one pair's votes, oldest first: each person's last answer, for as many people as the pair allows."""
    last = {vote["rater"]: vote for vote in votes}
    standing = [
        vote
        for vote in last.values()
        if vote["answer"] != "undo"
        and vote["rater_excluded"] == "false"
        and vote["reason"] != "check"
        and vote["status"] != "word-unknown"
    ]
    return standing[: int(votes[0]["answers_at_most"])]


def verdict_of(votes):
    """As the exports write it: true, false, or empty while undecided."""
    if votes[0]["ruling"]:
        return votes[0]["ruling"]
    points = [POINTS[vote["answer"]] for vote in counting_votes(votes)]
    margin, still_allowed = sum(points), int(votes[0]["answers_at_most"]) - len(points)
    is_split = 1 in points and -1 in points
    if max(points.count(1), points.count(-1)) < int(votes[0]["answers_agreeing"]):
        return ""
    if len(points) < int(votes[0]["answers_needed"]) or margin == 0 or (is_split and abs(margin) <= still_allowed):
        return ""
    return "true" if margin > 0 else "false"


def tally_of(votes):
    points = [POINTS[vote["answer"]] for vote in counting_votes(votes)]
    return [str(points.count(point)) for point in (1, -1, 0)]


def by_question(votes):
    """{(concept, feature as asked): its votes}"""
    grouped = defaultdict(list)
    for vote in votes:
        grouped[vote["concept"], vote["feature"]].append(vote)
    return grouped
