apiVersion: v2
name: muster
description: A lobby server for multiplayer games, as one node with a volume or as workers on a NATS cluster.
type: application
version: 0.1.0
# The pods' preStop hook sleeps without a shell, which needs 1.30.
kubeVersion: ">= 1.30.0-0"
