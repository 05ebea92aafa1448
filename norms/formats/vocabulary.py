"""The names that labs give their columns, in the languages that feature norms have been collected in.

Names are written here as `headers.plain` leaves them: lower case, with no accents or punctuation.
A `sure` name settles a column's role. A `likely` name does so only if no column has a sure one.
"""

from typing import NamedTuple


class Names(NamedTuple):
    sure: frozenset[str]
    likely: frozenset[str] = frozenset()


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(",") if name.strip())


_ANSWERS = _names("""response, responses, answer, answers, feature response, antwort, antworten, antwoord, antwoorden,
    reponse, reponses, respuesta, respuestas, risposta, risposte, resposta, respostas, svar, vastaus, odpowiedz,
    odpoved, valasz, cevap, yanıt, ответ, ответы, απαντηση, 回答, 答案, 응답""")

_PAIRED = _names("word, concept, item, noun, stimulus, stim, w, string, term, wort, woord, mot, palabra, parola")

ROLES = {
    "first word": Names(
        frozenset(f"{word} {mark}" for word in _PAIRED for mark in "1a"),
        _names("prime, primes, cue, cues, first, left"),
    ),
    "second word": Names(
        frozenset(f"{word} {mark}" for word in _PAIRED for mark in "2b"),
        _names("target, targets, second, right"),
    ),
    "rating": Names(
        _names("""rating, ratings, similarity, sim, relatedness, score, sim lex 999, simlex 999, ahnlichkeit,
            similarite, similitud, similarita, gelijkenis"""),
        _names("mean, m, average, avg, human, gold, value, judgement, judgment, response"),
    ),
    "answer": Names(_ANSWERS, _names("raw, raw text, verbatim, phrase, produced, utterance")),
    "concept": Names(
        _names("""concept, concepts, cue, cues, exemplar, exemplars, vectors, konzept, begriff, concepto, conceptos,
            concetto, concetti, conceito, conceitos, concepte, begrip, exemplaar, begrepp, begrep, begreb, kasite,
            pojecie, pojem, fogalom, kavram, концепт, понятие, εννοια, 概念, 개념, מושג, مفهوم"""),
        _names("""word, words, item, items, noun, nouns, verb, stimulus, stimuli, object, objects, target, term, lemma,
            entity, wort, worter, objekt, woord, woorden, mot, mots, palabra, palabras, estimulo, parola, parole,
            stimolo, palavra, palavras, ord, sana, slowo, slovo, szo, kelime, sozcuk, слово, стимул,
            词, 词语, 词汇, 单词, 詞, 単語, 단어"""),
    ),
    "feature": Names(
        _names("""feature, features, property, properties, attribute, attributes, feat, merkmal, merkmale, eigenschaft,
            eigenschaften, attribut, kenmerk, kenmerken, eigenschap, eigenschappen, trait, traits, propriete,
            proprietes, caracteristique, caracteristiques, rasgo, rasgos, atributo, atributos, propiedad, propiedades,
            caracteristica, caracteristicas, tratto, tratti, proprieta, caratteristica, caratteristiche, attributo,
            traco, propriedade, egenskap, egenskab, piirre, ominaisuus, cecha, vlastnost, rys, tulajdonsag, ozellik,
            признак, своиство, χαρακτηριστικο, 特征, 特徵, 特徴, 属性, 语义特征, 특징, 속성, 자질"""),
        _ANSWERS | _names("predicate, descriptor, characteristic, characteristics, phrase, suggestion"),
    ),
    "frequency": Names(
        _names("""frequency, frequencies, freq, pf, prod freq, prodfreq, prod fr, prod frequency, production freq,
            production frequency, productionfrequency, haufigkeit, haeufigkeit, frequenz, produktionshaufigkeit,
            produktionsfrequenz, nennhaufigkeit, nennungen, frequentie, productiefrequentie, frequence, frecuencia,
            frec, frequenza, frequencia, frekvens, frekvenssi, frekvence, czestosc, czestotliwosc, gyakorisag, frekans,
            sıklık, частота, частотность, συχνοτητα, 频率, 频次, 频数, 頻率, 頻度, 빈도"""),
        _names("""count, counts, n, f, fp, weight, strength, value, dominance, proportion, prop, percent, percentage,
            pct, %, share, mentions, participants, subjects, n participants, n subjects, number of participants,
            number of subjects, no of participants, no of subjects, num participants,
            anzahl, anteil, gewicht, aantal, nombre, effectif, cantidad,
            conteo, peso, proporcion, porcentaje, conteggio, contagem, antal, liczba, pocet, количество, 人数, 次数"""),
    ),
    "participant": Names(
        _names("""participant, subject, subj, respondent, rater, informant, pid, ppt, pp, ppn, worker, prolific pid,
            workerid, subjectid, subjid, subid, participantid, participant private id,
            vp, vpn, versuchsperson, proband, teilnehmer, teilnehmerin, proefpersoon, deelnemer, sujet, participante,
            sujeto, sujeito, soggetto, partecipante, deltagare, deltaker, uczestnik, katılımcı, участник, испытуемыи,
            被试, 参与者, 参加者, 被験者, 참가자"""),
        _names(
            "id, person, annotator, user, sub, s, sid, code, session, participants, subjects, responseid, response id"
        ),
    ),
    "type": Names(
        _names("""br label, feature type, featuretype, property type, feature class, feature category, merkmalstyp,
            kenmerktype, tipo de rasgo, tipo de atributo, type de trait, tipo di tratto"""),
        _names("type, typ, tipo, тип, 类型"),
    ),
    "definition": Names(
        _names("definition, definitions, def, gloss, definitie, definicion, definizione, definicao, определение, 定义"),
        _names("description, meaning, beschreibung, bedeutung, betekenis, omschrijving, descripcion, significado"),
    ),
    "sample": Names(
        _names("sample, sample number, sample nr, sample id, run, run nr, run id, run number, repetition"),
        _names("list, list id, list number, seed, attempt, generation, completion, model"),
    ),
    "sense": Names(_names("sense, word sense, lesart, sens, sentido, senso, acepcion")),
    "wording": Names(_names("wording")),
    "origin": Names(_names("origin")),
    "verdict": Names(_names("verdict")),
}

# Words that may stand beside a name and leave its meaning alone: `Concept (EN)`, `feature_label`, `SubjectCode`.
QUALIFIERS = _names("""name, names, label, text, word, semantic, target, standardized, standardised, normalized,
    normalised, lemmatized, translated, translation, original, raw, clean, cleaned, final, en, eng, english, de, ger,
    german, deutsch, englisch, nl, dutch, nederlands, engels, fr, french, francais, anglais, es, sp, spa, spanish,
    espanol, ingles, it, ita, italian, italiano, inglese, pt, portuguese, portugues, zh, cn, chinese, ru, russian, ja,
    japanese, fi, finnish, sv, swedish, pl, polish, tr, turkish, semantico, semantique, semantisches, semantisch""")
# Those that may do so beside one role's names alone: `subject_id`, `mean_similarity_rating`.
ROLE_QUALIFIERS = {
    "participant": _names("id, uid, code, no, nr, num, number"),
    "rating": _names("mean, m, average, avg, human, rating, score"),
}
# A list of words or of their variables may head its words so, as LexOPS and the lexicon projects do.
WORD_NAMES = _names("name, label, new word, new words, word list, string, spelling, ortho")

# A frequency with one of these in its name is of a word in a corpus, or is derived from the production frequencies.
OTHER_FREQUENCIES = _names("""word, concept, cue, lexical, corpus, written, spoken, log, ln, lg, log10, zipf, subtlex,
    celex, bnc, kf, sum, total, mean, rank, estimated, wort, lexica, lessicale""")

ROW_NUMBERS = _names("id, no, nr, num, #, index, idx, row, rownum, row number, line, unnamed 0, x, x1, v1, lfd nr")

# Columns of numbers that describe a word or a row, and are never a production frequency.
WORD_MEASURES = _names("""familiarity, typicality, aoa, age of acquisition, concreteness, imageability, word length,
    length letters, syllables, zipf, word frequency, log frequency""")
STATISTICS = _names("""n, mean, median, sd, std, se, sem, var, min, max, len, length, freq, frq, frequency, log, count,
    rt, rank, aoa, zipf""")
# A column whose name ends in one of these says when, by whom or in what order a row was given, never what it means.
CIRCUMSTANCES = _names("""id, uid, index, idx, number, nr, num, rank, order, position, trial, block, round, list,
    sample, session, run, length, letters, rt, time, timestamp, date, year, duration, latency, elapsed, onset, ms,
    milliseconds, seconds, age, gender, sex, language, email, address, comment, comments, note, notes, remark, remarks,
    feedback, source, file, rang, orden, ordre, reihenfolge, zeitstempel, horodateur, tijdstempel, this, rep, ran""")
REMARKS = _names("comment, comments, feedback, age, gender, sex, language, consent, submit")
# Where a lab has taken the participants' IDs out of a file.
BLANKED = _names("redacted, removed, anonymous, anonymized, anonymised, anon, hidden, xxx")

# Beside a matrix whose rows are features, these columns give each feature's type, as in Vinson and Vigliocco's norms.
FEATURE_KINDS = _names("""visual, perceptual, other perceptual, visual perceptual, functional, motoric, taxonomic,
    encyclopaedic, encyclopedic""")

# In a word list, these columns say where a row came from. Rows that differ only in them are one word in one sense.
BOOKKEEPING = _names("""list, block, set, batch, session, condition, source, file, date, time, added, author, by, note,
    notes, comment, comments, remark, remarks, status, participant, subject, rater, version, experiment, study, wave""")

TOTALS = _names("""total, totals, grand total, subtotal, sum, sums, column total, row total, overall, all, summe,
    gesamt, gesamtergebnis, insgesamt, totaal, eindtotaal, som, totale, totale complessivo, total general, somme, somma,
    suma, soma, totalt, summa, razem, итого, всего, 合计, 总计, 合計, 합계""")
MEANS = _names("mean, average, mittelwert, gemiddelde, moyenne, media, promedio")

MISSING = _names("na, n/a, n.a., #n/a, nan, null, none, -, –, —, .")
YES = _names("true, yes, y, t, x, +, ✓, ✔, ja, wahr, waar, oui, vrai, si, sí, sì, vero, verdadero, sim, да, accepted")
NO = _names("false, no, n, f, nein, falsch, nee, onwaar, non, faux, falso, não, нет")
QUANTIFIERS = _names("all, most, some, few, none")
MARKS = YES | NO | QUANTIFIERS | {"listed", "verified", "rejected"}
VERDICT_NAMES = _names("""verdict, judgement, judgment, answer, response, vote, label, true, is true, truth, value,
    applies""")
# Columns that hold what someone made of an answer, and neither the answer nor who gave it.
CODINGS = _names("gold, coded, coding, code, translation, translated, category, domain")
UNDECIDED = _names("open, undecided, unknown, unsure, pending, disputed, ?")

# How a feature begins, where a concept's name seldom does.
FEATURE_OPENERS = _names("""a, an, is, has, have, can, does, used, made, beh, inbeh, eg, lives, found, eats, ist, hat,
    kann, ein, eine, wird, heeft, kan, een, wordt, est, peut, un, une, es, tiene, puede, se, sirve,
    e, è, ha, puo, tem""")

# Normsmith's own names for the counts of how a list was written: see `answers.TypingCounts`.
TYPING_COLUMNS = ("list_milliseconds", "untyped_answers", "tab_leaves")
