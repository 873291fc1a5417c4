-- Mark the data with this release's format, so that no older release opens it half upgraded.
-- Returns the format that an upgrade must start from, or this one if there is nothing to do.
local stored = tonumber(call('GET', key('format')) or given.format)
if stored > given.format then return stored end
if stored < given.format then call('SET', key('upgrading_from'), stored, 'NX') end
call('SET', key('format'), given.format)
return tonumber(call('GET', key('upgrading_from')) or given.format)
