"""A two-node Ray cluster on loopback. It prints its address, loses its second node when it reads a
line, and stops at the end of its input."""

import sys

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 * 2**20}

cluster = Cluster(initialize_head=True, head_node_args={**NODE, "include_dashboard": False})
try:
    second = cluster.add_node(**NODE)
    print(cluster.address, flush=True)
    if sys.stdin.readline():
        cluster.remove_node(second, allow_graceful=False)
    sys.stdin.read()
finally:
    cluster.shutdown()
