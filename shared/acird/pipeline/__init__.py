"""The handlers of jobs. The same ones run embedded and in the cluster, and are safe to run twice."""
