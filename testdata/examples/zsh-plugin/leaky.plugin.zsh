# A plugin whose unload forgets things, to show what a leak looks like.
leaky_token=hunter2
setopt extended_glob
leaky_unload() { unfunction leaky_unload }
