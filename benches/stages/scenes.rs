//! What both sides draw.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::Path,
};

use crate::{Result, glsl};

/// The side of the picture, in pixels.
pub const SIZE: u32 = 1024;

pub const PATCH_POINTS: u32 = 4;

pub struct Scene {
    pub name: String,
    pub vertex: Vec<u8>,
    pub between: Between,
    pub fragment: Vec<u8>,
    /// In each instance.
    pub vertices: u32,
    pub instances: u32,
    /// `Scene` in the shaders.
    pub uniforms: [u32; 4],
    /// How many reach the rasterizer.
    pub triangles: u32,
}

/// The stages that are measured.
pub enum Between {
    Tessellation { control: Vec<u8>, evaluation: Vec<u8> },
    Geometry(Vec<u8>),
}

/// `folder` keeps the SPIR-V: what it has is read, and the rest is compiled and written there.
pub fn all(folder: Option<&Path>) -> Result<Vec<Scene>> {
    let spirv = |name: &str, source: &str| -> Result<Vec<u8>> {
        // The hash keeps the SPIR-V of an edited shader from being used.
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(source);
        let file = folder.map(|folder| folder.join(format!("{name}.{hash:016x}.spv")));
        if let Some(file) = file.as_ref().filter(|file| file.exists()) {
            return Ok(fs::read(file)?);
        }
        let code = glsl::compile(name.rsplit('.').next().unwrap_or(name), source);
        if let Some(file) = file {
            fs::write(file, &code)?;
        }
        Ok(code)
    };
    macro_rules! shader {
        ($name:literal) => {
            spirv($name, include_str!(concat!("shaders/", $name)))?
        };
    }

    let mut scenes = Vec::new();
    // With more patches in an instance, lavapipe's own stages lose geometry or get very slow.
    for (level, per_instance) in [(4, 1024), (16, 4), (64, 1)] {
        const PATCHES: u32 = 4096;
        scenes.push(Scene {
            name: format!("terrain, level {level}"),
            vertex: shader!("terrain.vert"),
            between: Between::Tessellation {
                control: shader!("terrain.tesc"),
                evaluation: shader!("terrain.tese"),
            },
            fragment: shader!("tint.frag"),
            vertices: per_instance * PATCH_POINTS,
            instances: PATCHES / per_instance,
            uniforms: [per_instance, (level as f32).to_bits(), 0, 0],
            triangles: PATCHES * 2 * level * level,
        });
    }
    const POINTS: u32 = 100_000;
    // lavapipe has a separate path for rectangles along the axes.
    for (name, slope) in [("upright", 0.0_f32), ("rotated", 0.3)] {
        scenes.push(Scene {
            name: format!("sprites, {name}"),
            vertex: shader!("sprites.vert"),
            between: Between::Geometry(shader!("sprites.geom")),
            fragment: shader!("tint.frag"),
            vertices: POINTS,
            instances: 1,
            uniforms: [POINTS, slope.to_bits(), 0, 0],
            triangles: 2 * POINTS,
        });
    }
    Ok(scenes)
}
