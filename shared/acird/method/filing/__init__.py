"""Filing: the papers' classifier, and the default one, which is a stacked ensemble.

The default's path is `features` → `views` → `base_models` (one for each of the `scorers`) →
`meta_model` (`blend`, `calibration`, `decision`). `trainer` fits it and `classifier` applies it.

"Tuned on the training pages" means those of the filing corpora in docs/benchmarks.md, on which the
model's settings were chosen. No constant has a record of its own, or of the other values tried.
"Set by judgement" and "a chosen bound" mean that no tuning is on record.
"""
