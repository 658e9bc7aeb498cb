"""A descriptor model from its folder, or from a term bank."""

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.descriptors.term_bank import read_bank

Model = DescriptorModel | FilePath


def load_descriptor_model(model: Model) -> DescriptorModel:
    """From a model's folder, or from a term bank."""
    if isinstance(model, DescriptorModel):
        return model
    return DescriptorModel.load(as_path(model)) if as_path(model).is_dir() else read_bank(model)
