-- The ten tables that Crosstalk shares with the RTB4FREE campaign manager (schema 20190611202618),
-- for a database that has no campaign manager. Existing tables are left as they are.

CREATE TABLE IF NOT EXISTS campaigns (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  activate_time DATETIME,
  expire_time DATETIME,
  cost DECIMAL(15,6),
  ad_domain VARCHAR(1024),
  clicks INT,
  pixels INT,
  wins INT,
  bids INT,
  name VARCHAR(1024),
  status VARCHAR(1024),
  conversion_type VARCHAR(1024),
  budget_limit_daily DECIMAL(15,6),
  budget_limit_hourly DECIMAL(15,6),
  total_budget DECIMAL(15,6),
  bid DECIMAL(15,6),
  shard TEXT,
  forensiq TEXT,
  daily_cost DECIMAL(15,6),
  updated_at DATETIME,
  deleted_at DATETIME,
  created_at DATETIME,
  hourly_cost DECIMAL(15,6),
  exchanges VARCHAR(255),
  regions VARCHAR(255),
  target_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS targets (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  activate_time DATETIME,
  expire_time DATETIME,
  list_of_domains MEDIUMTEXT,
  domain_targetting VARCHAR(50),
  geo_latitude DOUBLE,
  geo_longitude DOUBLE,
  geo_range DOUBLE,
  country TEXT,
  geo_region TEXT,
  carrier TEXT,
  os TEXT,
  make TEXT,
  model TEXT,
  devicetype TEXT,
  IAB_category TEXT,
  IAB_category_blklist TEXT,
  created_at DATETIME,
  updated_at DATETIME,
  name VARCHAR(255),
  domains_list_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS banners (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  campaign_id INT,
  interval_start DATETIME NOT NULL,
  interval_end DATETIME,
  total_basket_value DECIMAL(15,6),
  width INT,
  height INT,
  bid_ecpm DECIMAL(15,6),
  total_cost DECIMAL(15,6),
  contenttype VARCHAR(1024),
  iurl VARCHAR(1024),
  htmltemplate MEDIUMTEXT,
  bids INT,
  clicks INT,
  pixels INT,
  wins INT,
  daily_budget DECIMAL(15,6),
  hourly_budget DECIMAL(15,6),
  daily_cost DECIMAL(15,6),
  target_id INT,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  name VARCHAR(255),
  frequency_spec VARCHAR(255),
  frequency_expire INT,
  frequency_count INT,
  hourly_cost DECIMAL(15,6),
  deals VARCHAR(255),
  width_range VARCHAR(255),
  height_range VARCHAR(255),
  width_height_list VARCHAR(255)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS banner_videos (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  campaign_id INT,
  interval_start DATETIME,
  interval_end DATETIME,
  total_basket_value DECIMAL(15,6),
  total_budget DECIMAL(15,6),
  vast_video_width INT,
  vast_video_height INT,
  bid_ecpm DECIMAL(15,6),
  vast_video_linerarity INT,
  vast_video_duration INT,
  vast_video_type TEXT,
  vast_video_outgoing_file MEDIUMTEXT,
  bids INT,
  clicks INT,
  pixels INT,
  wins INT,
  total_cost DECIMAL(15,6) DEFAULT 0,
  daily_cost DECIMAL(15,6),
  daily_budget DECIMAL(15,6),
  frequency_spec TEXT,
  frequency_expire INT,
  frequency_count INT,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  hourly_budget DECIMAL(15,6),
  name VARCHAR(255),
  target_id INT,
  hourly_cost DECIMAL(15,6),
  bitrate INT,
  mime_type VARCHAR(255),
  deals VARCHAR(255),
  width_range VARCHAR(255),
  height_range VARCHAR(255),
  width_height_list VARCHAR(255)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS rtb_standards (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  rtbspecification VARCHAR(1024),
  operator VARCHAR(1024),
  operand VARCHAR(1024),
  operand_type VARCHAR(16),
  operand_ordinal VARCHAR(16),
  rtb_required TINYINT(1),
  name VARCHAR(255),
  description VARCHAR(255),
  created_at DATETIME,
  updated_at DATETIME,
  operand_list_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS campaigns_rtb_standards (
  campaign_id INT,
  rtb_standard_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS banners_rtb_standards (
  banner_id INT,
  rtb_standard_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS banner_videos_rtb_standards (
  banner_video_id INT,
  rtb_standard_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS exchange_attributes (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  banner_id INT,
  banner_video_id INT,
  name VARCHAR(255),
  value VARCHAR(255),
  created_at DATETIME,
  updated_at DATETIME,
  exchange VARCHAR(255)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS report_commands (
  id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(1024),
  type VARCHAR(1024),
  campaign_id INT,
  description VARCHAR(2048),
  command TEXT,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  banner_id INT,
  banner_video_id INT
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
