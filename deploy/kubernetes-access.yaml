# All that the store kubernetes:// needs. The Role reaches every Lease in its Kubernetes namespace,
# so give firn a namespace of its own.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: firn
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: firn
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: firn
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: firn}
subjects:
  - {kind: ServiceAccount, name: firn}
