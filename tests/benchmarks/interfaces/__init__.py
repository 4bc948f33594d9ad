"""Every feature through every interface, embedded and on the cluster, small and large."""
