-- argocd-steward: CustomResourceDefinition.
-- Argo CD 3.2 calls a CRD Degraded while it is being installed. That fails any
-- sync which waits for health, as one with the plugin's PostSync Job does:
-- https://github.com/argoproj/argo-cd/issues/25084

-- These read a missing or mistyped field as empty: an error would block a sync.
local function map(value) return type(value) == "table" and value or {} end
local function text(value) return type(value) == "string" and value or "" end

local function condition(name)
  for _, c in ipairs(map(map(obj.status).conditions)) do
    if map(c).type == name then
      return c
    end
  end
  return {}
end

local names, schema, established = condition("NamesAccepted"), condition("NonStructuralSchema"), condition("Established")

if map(obj.metadata).deletionTimestamp ~= nil or condition("Terminating").status == "True" then
  return { status = "Progressing", message = "It is being deleted, with all objects of its kind" }
elseif names.status == "False" then
  return { status = "Degraded", message = "The API server refuses its names: " .. text(names.message) }
elseif schema.status == "True" then
  return { status = "Degraded", message = "Its schema is not structural: " .. text(schema.message) }
elseif established.status == "True" then
  return { status = "Healthy", message = "Its kind is served" }
elseif established.status == nil or established.reason == "Installing" then
  return { status = "Progressing", message = "Waiting for the API server to serve its kind" }
end
return { status = "Degraded", message = "Its kind is not served: " .. text(established.message) }
