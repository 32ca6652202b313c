-- argocd-steward: PodDisruptionBudget.
-- Its one condition says InsufficientPods for a budget that is just met, one that
-- is violated and one that selects nothing. Only the counters tell them apart.
local longhornNamespaces = { ["longhorn-system"] = true }

-- These read a missing or mistyped field as empty: an error would block a sync.
local function map(value) return type(value) == "table" and value or {} end
local function text(value) return type(value) == "string" and value or "" end
local function count(value) return type(value) == "number" and value or 0 end

-- Argo CD's sandbox has no string library.
local function startsWith(s, prefix) return s >= prefix and s < prefix .. "\127" end

local metadata, status = map(obj.metadata), map(obj.status)
local name, labels = text(metadata.name), map(metadata.labels)
local selects = map(map(map(obj.spec).selector).matchLabels)

-- The group matters: many operators have a kind named Cluster.
local function ownedBy(group, kind)
  for _, ref in ipairs(map(metadata.ownerReferences)) do
    ref = map(ref)
    if startsWith(text(ref.apiVersion), group .. "/") and (kind == nil or ref.kind == kind) then
      return true
    end
  end
  return false
end

local longhornServices = {
  ["csi-attacher"] = true,
  ["csi-provisioner"] = true,
  ["longhorn-admission-webhook"] = true,
  ["longhorn-conversion-webhook"] = true,
}

-- Returns who made the budget, and why it may allow no disruption.
local function operator()
  local inLonghorn = longhornNamespaces[text(metadata.namespace)]
  if selects["longhorn.io/component"] == "instance-manager" or inLonghorn and startsWith(name, "instance-manager-") then
    return "Longhorn", "holds it at zero until the node's volumes are safe to move"
  elseif inLonghorn and longhornServices[name] then
    return "Longhorn", "keeps one replica running while any volume is attached"
  elseif ownedBy("postgresql.cnpg.io", "Cluster") then
    if selects["cnpg.io/instanceRole"] == "primary" or selects.role == "primary" then
      return "CloudNativePG", "holds the primary until it has switched over"
    end
    return "CloudNativePG", "lets one replica go at a time"
  elseif ownedBy("ceph.rook.io")
    or name == "rook-ceph-mon-pdb" and selects.app == "rook-ceph-mon"
    or name == "rook-ceph-mgr-pdb" and selects.app == "rook-ceph-mgr" then
    return "Rook", "holds it at zero while Ceph cannot spare another daemon"
  elseif ownedBy("kafka.strimzi.io") then
    return "Strimzi", "holds it at zero while a pod is down, or so that its Drain Cleaner moves the pods"
  elseif ownedBy("acid.zalan.do", "postgresql") or labels.application == "spilo" and labels["cluster-name"] ~= nil then
    if selects["critical-operation"] == "true" then
      return "Zalando's postgres-operator", "holds pods only during a critical operation"
    end
    return "Zalando's postgres-operator", "holds the master until it has switched over"
  elseif ownedBy("elasticsearch.k8s.elastic.co", "Elasticsearch") then
    return "ECK", "holds it at zero while Elasticsearch cannot spare a node"
  elseif ownedBy("kubevirt.io", "VirtualMachineInstance") then
    return "KubeVirt", "holds the virtual machine until it has migrated"
  elseif (name == "activator-pdb" and selects.app == "activator" or name == "webhook-pdb" and selects.app == "webhook")
    and (labels["app.kubernetes.io/name"] == "knative-serving" or metadata.namespace == "knative-serving") then
    return "Knative Serving", "ships it at 80%, which blocks drains below 5 replicas"
  end
end

local who, why = operator()

local function verdict(health, message)
  return { status = health, message = who and message .. " (managed by " .. who .. ")" or message }
end

local condition
for _, c in ipairs(map(status.conditions)) do
  if map(c).type == "DisruptionAllowed" then
    condition = c
  end
end

-- This comes first because a failed sync leaves observedGeneration stale for good.
if condition and condition.reason == "SyncFailed" then
  return verdict("Degraded", "Kubernetes cannot compute the budget, so every eviction is refused: " .. text(condition.message))
end
if not condition or type(status.observedGeneration) == "number" and status.observedGeneration < count(metadata.generation) then
  return verdict("Progressing", "Waiting for Kubernetes to compute the budget")
end

local allowed, expected = count(status.disruptionsAllowed), count(status.expectedPods)
local healthy, desired = count(status.currentHealthy), count(status.desiredHealthy)
local pods = healthy .. " of " .. desired .. " required pods healthy"

if allowed > 0 then
  return verdict("Healthy", pods .. "; " .. allowed .. " may be disrupted")
end
if expected == 0 and healthy == 0 then
  return verdict("Healthy", "It selects no pods")
end
if healthy < desired then
  -- Every rollout passes through this, and Degraded would fail a waiting sync.
  return verdict("Progressing", "Budget violated: " .. pods)
end
if who then
  return { status = "Healthy", message = pods .. "; " .. who .. " " .. why }
end
if expected == 0 then
  return verdict("Healthy", "Its pods have no controller to count them by, so it will block node drains")
end
return verdict("Healthy", pods .. "; none may be disrupted, so it will block node drains")
