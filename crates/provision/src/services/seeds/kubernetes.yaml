{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
---
{apiVersion: v1, kind: Node, metadata: {name: juniper}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: juniper, namespace: default}
data: {note: Juniper is the word to search for}
---
apiVersion: v1
kind: Pod
metadata: {name: juniper, namespace: default, labels: {app: juniper}}
spec: {containers: [{name: juniper, image: sample.example/juniper}]}
---
apiVersion: v1
kind: Service
metadata: {name: juniper, namespace: default}
spec: {selector: {app: juniper}, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: juniper, namespace: default}
spec:
  selector: {matchLabels: {app: juniper}}
  template:
    metadata: {labels: {app: juniper}}
    spec: {containers: [{name: juniper, image: sample.example/juniper}]}
