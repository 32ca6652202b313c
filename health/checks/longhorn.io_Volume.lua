-- argocd-steward: Longhorn Volume. The first match wins.

-- These read a missing or mistyped field as empty: an error would block a sync.
local function map(value) return type(value) == "table" and value or {} end
local function text(value) return type(value) == "string" and value or "" end

local status = map(obj.status)
local state, robustness = text(status.state), text(status.robustness)
local clone = map(status.cloneStatus).state

-- Longhorn before 1.5.2 mostly spells types in lower case, and the sandbox has no
-- string library to fold them.
local function condition(...)
  for _, spelling in ipairs({ ... }) do
    for _, c in pairs(map(status.conditions)) do
      if map(c).type == spelling then
        return c
      end
    end
  end
  return {}
end

local function verdict(health, message, cause)
  local detail = text(map(cause).message)
  return { status = health, message = detail ~= "" and message .. ": " .. detail or message }
end

local restore = condition("Restore", "restore")
local scheduled = condition("Scheduled", "scheduled")
local incompatible = condition("BackingImageIncompatible", "backingImageIncompatible")
local unscheduled = scheduled.status == "False" and scheduled.reason

-- A faulted volume is normally detached too, so this comes before the state.
if robustness == "faulted" then
  return verdict("Degraded", "The volume is faulted: no replica is usable. See its replicas.longhorn.io")
elseif restore.reason == "RestoreFailure" then
  return verdict("Degraded", "The restore from backup failed", restore)
elseif clone == "failed" then
  return verdict("Degraded", "The clone failed. See status.cloneStatus")
elseif incompatible.status == "True" then
  return verdict("Degraded", "The backing image is incompatible", incompatible)
elseif unscheduled == "ReplicaSchedulingFailure" or unscheduled == "ShardSchedulingFailure" then
  return verdict("Degraded", "Longhorn cannot place the volume's data. See the disks in nodes.longhorn.io", scheduled)
end

if state == "" then
  return verdict("Progressing", "Waiting for Longhorn to report a state")
elseif state ~= "attached" and state ~= "detached" then
  return verdict("Progressing", "The volume is " .. state)
elseif (restore.status == "True" or status.restoreRequired == true) and status.isStandby ~= true then
  -- A standby volume restores for as long as it exists.
  return verdict("Progressing", "Restoring from backup")
elseif clone == "initiated" or clone == "copy-completed-awaiting-healthy" then
  return verdict("Progressing", "Cloning")
elseif condition("WaitForBackingImage", "waitForBackingImage").status == "True" then
  return verdict("Progressing", "Waiting for the backing image")
elseif status.expansionRequired == true then
  return verdict("Progressing", "Expanding")
elseif state == "attached" and robustness == "degraded" then
  return verdict("Degraded", "The volume serves data from too few replicas. See its engines.longhorn.io for a rebuild")
elseif state == "attached" and robustness ~= "healthy" then
  return verdict("Progressing", "Attached, and waiting for Longhorn to report its robustness")
end

-- Detached is the normal idle state. Suspended would spread to the whole app.
local message = state == "attached" and "Attached and healthy" or "Detached"
if unscheduled == "LocalReplicaSchedulingFailure" then
  message = message .. "; no replica fits on the workload's node"
end
if condition("TooManySnapshots", "tooManySnapshots", "toomanysnapshots").status == "True" then
  message = message .. "; it has too many snapshots"
end
return verdict("Healthy", message)
