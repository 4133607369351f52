"""The variants of a model. The paper gives no step, so pretrained models get a second one too."""

from collections.abc import Iterator

from arithlens.settings.names import SEQUENCE, ModelId
from arithlens.settings.study import Study
from arithlens.spec.units import Unit, each_repair_model


def each_variant(study: Study) -> Iterator[Unit]:
    """Yield the repair study's models, their random-weight controls and other-step variants."""
    yield from each_repair_model(study)
    for model in study.repair.models:
        if model != SEQUENCE and study.repair.with_other_step:
            yield Unit(str(ModelId(model, other_step=True)), model, main=False)
