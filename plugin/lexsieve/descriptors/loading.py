"""Opens a descriptor model in whatever form the user gave it."""

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.descriptors.model import DescriptorModel

Model = DescriptorModel | FilePath


def load_descriptor_model(model: Model, rules: FilePath | None = None) -> DescriptorModel:
    """Open a descriptor model.

    Args:
        model: A model's folder, a term bank, or a DescriptorModel.
        rules: A term bank that adds or forbids descriptors, with the model doing the rest.
    """
    if not isinstance(model, DescriptorModel):
        is_folder = as_path(model).is_dir()
        model = DescriptorModel.load(model) if is_folder else DescriptorModel.of_bank(model)
    return model.with_rules(rules) if rules else model
