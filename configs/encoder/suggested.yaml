# The one that each data set's own file suggests, if any
name: ${oc.select:dataset.suggests.encoder,null}
size: ${oc.select:dataset.suggests.size,null}
