# The sidecar's /home/argocd/cmp-server/config/plugin.yaml.
#
# There is no discovery rule: an Application must name the plugin, and so fails
# when the sidecar is down, where discovery would quietly render without it.
# There is no version either, since it would become part of that name.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: argocd-steward
spec:
  generate:
    command: [argocd-steward, generate]
  parameters:
    static:
      - name: prune
        tooltip: '"on" deletes what Argo CD would leak, "report" only logs it, "off" adds no hooks.'
        string: "on"
      - name: ownerReferences
        tooltip: What to do with owner references in manifests - normalize, strip or keep.
        string: normalize
      - name: allowDataLoss
        tooltip: Also prune what holds data or destroys something outside the cluster.
        itemType: boolean
        string: "false"
      - name: allowEmpty
        tooltip: Accept a source with no objects, which prunes all of the app.
        itemType: boolean
        string: "false"
      - name: id
        tooltip: Keeps apart two sources of one Application that both use the plugin.
        string: default
      - name: jobNamespace
        tooltip: Where the prune Job runs. The default is the app's destination namespace.
