"""Opens a descriptor model in whatever form the user gave it."""

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.descriptors.term_bank import read_bank

Model = DescriptorModel | FilePath


def load_descriptor_model(model: Model) -> DescriptorModel:
    """Open a descriptor model.

    Args:
        model: A model's folder, a term bank, or a DescriptorModel, which is returned as it is.
    """
    if isinstance(model, DescriptorModel):
        return model
    return DescriptorModel.load(model) if as_path(model).is_dir() else read_bank(model)
