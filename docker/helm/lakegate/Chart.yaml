apiVersion: v2
name: lakegate
description: Identical Lakegate gateways that share a PostgreSQL catalog and an object store
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
