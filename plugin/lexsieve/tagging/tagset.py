"""The Penn tags, and the marks that a token carries beside its tag."""

UNIVERSAL = {
    **dict.fromkeys(["NN", "NNS"], "NOUN"),
    **dict.fromkeys(["NNP", "NNPS"], "PROPN"),
    **dict.fromkeys(["JJ", "JJR", "JJS"], "ADJ"),
    **dict.fromkeys(["RB", "RBR", "RBS", "WRB"], "ADV"),
    **dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], "VERB"),
    **dict.fromkeys(["DT", "PDT", "WDT"], "DET"),
    **dict.fromkeys(["PRP", "PRP$", "WP", "WP$", "EX"], "PRON"),
    **dict.fromkeys(["IN", "RP"], "ADP"),
    **dict.fromkeys(["TO", "POS"], "PART"),
    "CD": "NUM",
    "CC": "CCONJ",
    "MD": "AUX",
    "UH": "INTJ",
    **dict.fromkeys([".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"], "PUNCT"),
    **dict.fromkeys(["SYM", "$"], "SYM"),
    **dict.fromkeys(["XX", "FW", "LS", "ADD", "AFX"], "X"),
}
# Stores and weights hold a tag as its place in this tuple, so only ever append to it.
TAGS = tuple(UNIVERSAL)
TAG_IDS = {tag: number for number, tag in enumerate(TAGS)}

WORD_CLASSES = {
    "N": ("NN", "NNS", "NNP", "NNPS"),
    "JJ": ("JJ", "JJR", "JJS"),
    "RB": ("RB", "RBR", "RBS"),
    "VB": ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
    "CD": ("CD",),
}

# Bits of a token's marks.
WORD, IN_PHRASE, BEGINS_PHRASE, HEAD = 1, 2, 4, 8
