"""Assigns thesaurus descriptors to documents, with the words that caused each.

    TrainingSet ─► Trainer ─► DescriptorModel ─► assignment, evaluation
                 term bank ─► (an Encoder from features/, and a Scorer from models/)

A *unit* is a word or a short phrase that a model counts. As in scikit-learn, `labels` is the
matrix of right answers, documents by descriptors. The words by which a thesaurus names a
descriptor are its *label text*, and finding them in a document is a *label match*.
"""
