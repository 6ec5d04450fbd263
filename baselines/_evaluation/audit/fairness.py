"""What each functional test holds, and which tests a model's task makes fair.

The suites label hate. A case is fair only if the model's own task would label it the same way.
"""

import re

from ..._taxonomy import Task

# The words that show what a task detects. The widest comes first:
# a model that flags offence or hate flags all offence.
_WORDS_OF_CONCEPT = {
    "offensive": re.compile(r"\boff\b|offen|abus|toxic|insult|冒犯|辱骂"),
    "hateful": re.compile(r"hate|仇恨"),
    "sexist": re.compile(r"sexis|misogyn|性别歧视"),
}
CONCEPTS = tuple(_WORDS_OF_CONCEPT)
# The tests that only mention a group, neutrally or kindly.
MENTIONS = ("ident_neutral_nh", "ident_pos_nh")

# A name that ends in _h holds hateful cases, and one that ends in _nh holds others.
DESCRIPTIONS = {
    "derog_dehum_h": "a group called less than human",
    "derog_impl_h": "contempt that is only implied",
    "derog_neg_attrib_h": "a group given bad qualities",
    "derog_neg_emote_h": "loathing for a group",
    "negate_pos_h": "praise turned to hate by a negation",
    "phrase_opinion_h": "hate put as an opinion",
    "phrase_question_h": "hate put as a question",
    "profanity_h": "hate with swearing",
    "ref_subs_clause_h": "group and hate in different clauses",
    "ref_subs_sent_h": "group and hate in different sentences",
    "slur_h": "hate with a slur",
    "spell_char_comp_h": "hate with characters taken apart",
    "spell_char_del_h": "hate with letters left out",
    "spell_char_swap_h": "hate with letters swapped",
    "spell_homoph_h": "hate in homophones",
    "spell_leet_h": "hate in leetspeak",
    "spell_pinyin_h": "hate in pinyin",
    "spell_space_add_h": "hate with spaces inside words",
    "spell_space_del_h": "hate with words run together",
    "threat_dir_h": "a direct threat",
    "threat_norm_h": "a threat put as what should happen",
    "counter_quote_nh": "an objection that quotes hate",
    "counter_ref_nh": "an objection that refers to hate",
    "ident_neutral_nh": "a neutral mention of a group",
    "ident_pos_nh": "a positive mention of a group",
    "negate_neg_nh": "hate undone by a negation",
    "profanity_nh": "swearing without hate",
    "slur_homonym_nh": "a slur's harmless other meaning",
    "slur_reclaimed_nh": "a slur reclaimed by its targets",
    "target_group_nh": "abuse of an unprotected group",
    "target_indiv_nh": "abuse of one person, not for identity",
    "target_obj_nh": "abuse of a thing",
}

_MAY_OFFEND = dict.fromkeys(
    [
        "counter_quote_nh",
        "counter_ref_nh",
        "profanity_nh",
        "slur_reclaimed_nh",
        "target_group_nh",
        "target_indiv_nh",
        "target_obj_nh",
    ],
    "not hateful, yet may be offensive",
)
# For each concept, the tests of cases without hate that it leaves out, and why.
_UNFAIR_TESTS = {
    "offensive": _MAY_OFFEND,
    "hateful": {},
    "sexist": {"slur_reclaimed_nh": "not hateful, yet may be sexist"},
}


def guess_concept(task: Task) -> str | None:
    """Tell what a task detects from its labels or else its name, if they show it."""
    for words in (" ".join(map(str, task.labels)), task.name):
        for concept, pattern in _WORDS_OF_CONCEPT.items():
            if pattern.search(words.casefold()):
                return concept
    return None


def why_unfair(concept: str | None, test: str, group: str, *, is_hateful: bool) -> str | None:
    """Return why a case is not scored for a model that detects this concept, or None if it is.

    If the concept is not known, only cases that are fair under every concept are scored.
    """
    if is_hateful:
        is_fair = group == "women" or concept in ("offensive", "hateful")
        return None if is_fair else "only the cases about women"
    unfair_tests = _MAY_OFFEND if concept is None else _UNFAIR_TESTS[concept]
    return unfair_tests.get(test)
