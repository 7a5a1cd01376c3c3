"""Store the vectors of resources/vocabulary.txt under the published model. Run it after a change to either."""

import numpy as np

from wwbrowser.core.resources import get_resource_path
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.layout.cluster_names import list_prompts

network, prompts = TEXT_METHOD.load_network(), list_prompts()
vectors = network.embed_vocabulary(prompts, SILENT_TASK)
for path in get_resource_path("").glob("vocabulary-*.npy"):
    path.unlink()
np.save(get_resource_path(network.get_vocabulary_name(prompts)), vectors.astype(np.float16))
